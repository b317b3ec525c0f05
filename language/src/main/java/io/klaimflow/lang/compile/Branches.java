package io.klaimflow.lang.compile;

import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** Branches that begin here and meet again. Afterwards a name is bound if each that does not fail bound it. */
final class Branches {
    private final SlotTable names;
    private final StepList steps;
    private final BindingChain before;
    private final boolean hadFailed;
    private final Set<String> lostBefore;
    private final Set<String> lost = new HashSet<>();
    private final List<Edge> exits = new ArrayList<>();
    private @Nullable Set<String> common;

    Branches(SlotTable names, StepList steps) {
        this.names = names;
        this.steps = steps;
        this.before = names.here();
        this.hadFailed = names.hasFailed;
        this.lostBefore = Set.copyOf(names.lostInJoin);
    }

    void endBranch() {
        exits.addAll(steps.suspend());
        Set<String> bound = names.rewind(before);
        if (!names.hasFailed || hadFailed) {
            bound.retainAll(Objects.requireNonNullElse(common, bound));
            common = bound;
        }
        names.hasFailed = hadFailed;
        lost.addAll(names.lostInJoin);
        names.lostInJoin = new HashSet<>(lostBefore);
    }

    /** Call it after the last branch has been ended. */
    void meet() {
        steps.open(exits);
        Objects.requireNonNullElse(common, Set.<String>of()).forEach(names::keep);
        names.hasFailed |= common == null;
        names.lostInJoin = lost;
    }
}
