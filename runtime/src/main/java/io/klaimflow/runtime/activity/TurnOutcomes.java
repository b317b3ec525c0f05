package io.klaimflow.runtime.activity;

import io.klaimflow.lang.code.Step;
import io.klaimflow.runtime.instance.Instance;
import java.util.HashMap;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** How the turns of one attempt came out, by their places in the batch. Of those that did not die, it knows only the first few. */
public final class TurnOutcomes {
    public record Death(Instance instance, String cause) {}

    private final @Nullable Step[] lastActions = new Step[AttemptSample.TUPLES_SHOWN];
    private final Map<Integer, Death> deaths = new HashMap<>();

    public void acted(Instance instance, Step step) {
        if (instance.order < lastActions.length) {
            lastActions[instance.order] = step;
        }
    }

    public void died(Instance instance, String cause) {
        deaths.putIfAbsent(instance.order, new Death(instance, cause));
    }

    public void addAll(TurnOutcomes later) {
        deaths.putAll(later.deaths);
        for (int order = 0; order < lastActions.length; order++) {
            lastActions[order] = later.lastActions[order] == null ? lastActions[order] : later.lastActions[order];
        }
    }

    public @Nullable Death death(int order) {
        return deaths.get(order);
    }

    /** The source of its last put, call or wait, or the empty string. */
    public String lastAction(int order) {
        Step step = order < lastActions.length ? lastActions[order] : null;
        return step == null ? "" : step.source();
    }
}
