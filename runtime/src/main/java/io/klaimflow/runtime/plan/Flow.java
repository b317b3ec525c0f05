package io.klaimflow.runtime.plan;

import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * A chain of stages. The first is the source: it makes the batches that the others get in turn.
 *
 * @param id stable, and unique in the plan
 * @param locality the one that a flow of the kind {@code FEED} reads, or that one of the kind {@code CALLS} calls
 */
public record Flow(String id, Kind kind, @Nullable String locality, List<Stage> stages) {
    public enum Kind {
        /** Its batches are tuples that the source's first action takes. */
        TRIGGER,
        /** Its batches are a clock's ticks or a topic's records, for all triggers on that locality. */
        FEED,
        /** Its batches are the site's instances that can go on: woken, retried, looping back, or run once. */
        RESUME,
        /** It has no batches: its one stage sends the stored requests to a service. */
        CALLS
    }

    public Stage source() {
        return stages.get(0);
    }
}
