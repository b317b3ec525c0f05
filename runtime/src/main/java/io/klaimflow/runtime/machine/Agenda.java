package io.klaimflow.runtime.machine;

import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.NavigableMap;
import java.util.Objects;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/**
 * The instances that can take a step, grouped by that step so that its look-ups are one query. The groups are served in
 * sweeps from the first step to the last: branches have joined before the step after them is taken, and a loop gets one turn a
 * sweep.
 */
final class Agenda {
    private static final Comparator<Instance> IN_ORDER = Comparator.comparingInt(instance -> instance.order);

    private final Texts texts;
    private final NavigableMap<Long, List<Instance>> groups = new TreeMap<>();
    private long swept = -1;
    private @Nullable List<Instance> lastGroup;

    Agenda(Texts texts) {
        this.texts = texts;
    }

    @SuppressWarnings("ReferenceEquality") // Steps are compared by identity; their equals is deep.
    void add(Instance instance) {
        if (lastGroup == null || lastGroup.get(0).step != instance.step) {
            long rank = ((long) texts.all().indexOf(instance.text) << Integer.SIZE) | instance.step.index();
            lastGroup = groups.computeIfAbsent(rank, unused -> new ArrayList<>());
        }
        lastGroup.add(instance);
    }

    /** Removes the next group, which is empty when nothing is left. */
    List<Instance> next() {
        if (groups.isEmpty()) {
            return List.of();
        }
        Long higher = groups.higherKey(swept);
        swept = higher == null ? groups.firstKey() : higher;
        lastGroup = null;
        return inOrder(Objects.requireNonNull(groups.remove(swept)));
    }

    static List<Instance> inOrder(List<Instance> instances) {
        instances.sort(IN_ORDER);
        return instances;
    }
}
