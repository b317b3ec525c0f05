package io.klaimflow.runtime.plan;

import io.klaimflow.lang.code.Step;
import io.klaimflow.runtime.model.Ended;
import io.klaimflow.runtime.model.InstanceState;
import io.klaimflow.runtime.program.ReachableAccesses;
import io.klaimflow.runtime.program.StepGraph;
import io.klaimflow.runtime.program.StepNode;
import java.util.HashMap;
import java.util.Map;
import java.util.function.Predicate;

/** What instances can still do in their turns, as one stage sees it. One thread at a time uses it. */
public final class StageReach {
    private record Question(StepNode node, ReachableAccesses.From from, boolean onlyHere) {}

    private final StepGraph graph;
    private final String site;
    private final Predicate<StepNode> runsHere;
    private final Map<Question, ReachableAccesses> answers = new HashMap<>();

    StageReach(StepGraph graph, String site, Predicate<StepNode> runsHere) {
        this.graph = graph;
        this.site = site;
        this.runsHere = runsHere;
    }

    public ReachableAccesses future(Step step, InstanceState state) {
        return answers.computeIfAbsent(new Question(graph.node(step), from(state), false), this::answer);
    }

    /** The part of that which they can do without leaving this stage. */
    public ReachableAccesses visit(Step step, InstanceState state) {
        return answers.computeIfAbsent(new Question(graph.node(step), from(state), true), this::answer);
    }

    private static ReachableAccesses.From from(InstanceState state) {
        if (state instanceof Ended) {
            return ReachableAccesses.From.END;
        }
        return state instanceof InstanceState.Joined ? ReachableAccesses.From.BLOCK : ReachableAccesses.From.STEP;
    }

    private ReachableAccesses answer(Question question) {
        StepNode start = question.node();
        if (!question.onlyHere()) {
            return ReachableAccesses.of(start, question.from(), node -> true);
        }
        Predicate<StepNode> admitted =
                node -> node.equals(start) || node.sites().isEmpty() || runsHere.test(node);
        return new ReachableAccesses(ReachableAccesses.of(start, question.from(), admitted).uses().stream()
                .filter(use -> use.access().site().equals(site))
                .toList());
    }
}
