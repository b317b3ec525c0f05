package io.klaimflow.lang.compile;

import io.klaimflow.lang.code.Handler;
import io.klaimflow.lang.code.Op;
import io.klaimflow.lang.code.Scope;
import io.klaimflow.lang.code.Step;
import io.klaimflow.lang.syntax.SourceText;
import java.util.ArrayList;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * The steps of one process or proc as they are laid down. An edge stays open until the next step comes, which is how
 * branches join and blocks vanish. So a step's {@link Op} is made only at the end, when every edge is known.
 */
final class StepList {
    private record Draft(
            int position,
            String source,
            BindingChain bound,
            @Nullable Supplier<Handler> handler,
            Supplier<Op> op) {}

    private final List<Draft> drafts = new ArrayList<>();
    private final int firstIndex;
    private List<Edge> open = new ArrayList<>();

    StepList(int firstIndex) {
        this.firstIndex = firstIndex;
    }

    /** Adds a step, and leads all open edges to it. */
    void add(int position, String source, BindingChain bound, @Nullable Supplier<Handler> handler, Supplier<Op> op) {
        drafts.add(new Draft(position, source, bound, handler, op));
        suspend().forEach(edge -> edge.target = lastIndex());
    }

    int lastIndex() {
        return firstIndex + drafts.size() - 1;
    }

    /** The next step that is added will be the edge's target. */
    void open(Edge edge) {
        open.add(edge);
    }

    void open(List<Edge> edges) {
        open.addAll(edges);
    }

    /** Takes the open edges away, to be opened again later or to end the instance. */
    List<Edge> suspend() {
        List<Edge> edges = open;
        open = new ArrayList<>();
        return edges;
    }

    List<Step> finish(SourceText text, int frameSize) {
        IdentityHashMap<BindingChain, Scope> scopes = new IdentityHashMap<>();
        List<Step> steps = new ArrayList<>();
        for (Draft draft : drafts) {
            steps.add(new Step(
                    firstIndex + steps.size(),
                    draft.position(),
                    text.line(draft.position()),
                    draft.source(),
                    scopes.computeIfAbsent(draft.bound(), bound -> new Scope(bound, frameSize)),
                    draft.handler() == null ? null : draft.handler().get(),
                    draft.op().get()));
        }
        return steps;
    }
}
