package io.klaimflow.lang.compile;

import io.klaimflow.lang.code.Handler;
import io.klaimflow.lang.code.Op;
import io.klaimflow.lang.code.Region;
import io.klaimflow.lang.code.Scope;
import io.klaimflow.lang.code.Step;
import io.klaimflow.lang.syntax.SourceText;
import io.klaimflow.lang.syntax.Span;
import java.util.ArrayList;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.function.IntFunction;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * The steps of one process or proc as they are laid down. An edge stays open until the next step comes, which is how
 * branches join and blocks vanish. So a step's {@link Op} is made only at the end, when every edge is known.
 */
final class StepList {
    /**
     * What stands around the place being compiled, back to the nearest {@code eval}.
     *
     * @param depth how many loops, {@code try}s and {@code select}s; their hidden names are told apart by these numbers
     * @param located the indexes of the instance's actions on localities so far
     */
    record Surroundings(
            @Nullable Supplier<Handler> handler,
            @Nullable Supplier<Region> region,
            int block,
            Depth depth,
            List<Integer> located) {
        static Surroundings none() {
            return new Surroundings(null, null, Step.END, new Depth(0, 0, 0), new ArrayList<>());
        }

        Surroundings handledBy(@Nullable Supplier<Handler> newHandler) {
            return new Surroundings(newHandler, region, block, depth, located);
        }

        Surroundings in(Supplier<Region> newRegion) {
            return new Surroundings(handler, newRegion, block, depth, located);
        }

        Surroundings joinedAt(int join) {
            return new Surroundings(null, null, join, depth, located);
        }

        Surroundings deeper(int loops, int tries, int selects) {
            Depth sum = new Depth(depth.loops() + loops, depth.tries() + tries, depth.selects() + selects);
            return new Surroundings(handler, region, block, sum, located);
        }
    }

    record Depth(int loops, int tries, int selects) {}

    private record Draft(int position, String source, BindingChain bound, Surroundings around, Supplier<Op> op) {}

    Surroundings around = Surroundings.none();
    private final SourceText text;
    private final SlotTable names;

    private final List<Draft> drafts = new ArrayList<>();
    private final int firstIndex;
    private List<Edge> open = new ArrayList<>();

    StepList(SourceText text, SlotTable names, int firstIndex) {
        this.text = text;
        this.names = names;
        this.firstIndex = firstIndex;
    }

    /** Adds a step, leads all open edges to it, and gives its index. */
    int add(int position, String source, Supplier<Op> op) {
        drafts.add(new Draft(position, source, names.here(), around, op));
        suspend().forEach(edge -> edge.target = lastIndex());
        return lastIndex();
    }

    int add(Span span, Supplier<Op> op) {
        return add(span.start(), text.oneLine(span), op);
    }

    /** Adds a step, and opens its edge to what is compiled next. */
    int addWithNext(Span span, IntFunction<Op> op) {
        Edge next = new Edge();
        add(span, () -> op.apply(next.target));
        open(next);
        return lastIndex();
    }

    /** Notes that the last step acts on a locality. */
    void noteLocated() {
        around.located().add(lastIndex());
    }

    void inside(Surroundings inner, Runnable compile) {
        Surroundings outer = around;
        around = inner;
        compile.run();
        around = outer;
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

    List<Step> finish() {
        int frameSize = names.frameSize();
        IdentityHashMap<BindingChain, Scope> scopes = new IdentityHashMap<>();
        List<Step> steps = new ArrayList<>();
        for (Draft draft : drafts) {
            steps.add(new Step(
                    firstIndex + steps.size(),
                    draft.position(),
                    text.line(draft.position()),
                    draft.source(),
                    scopes.computeIfAbsent(draft.bound(), bound -> new Scope(bound, frameSize)),
                    draft.around().handler() == null
                            ? null
                            : draft.around().handler().get(),
                    draft.around().region() == null
                            ? null
                            : draft.around().region().get(),
                    draft.around().block(),
                    draft.op().get()));
        }
        return steps;
    }
}
