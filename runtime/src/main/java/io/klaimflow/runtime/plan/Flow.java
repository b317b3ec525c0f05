package io.klaimflow.runtime.plan;

import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * A chain of stages. The first is the source: it makes the batches that the others get in turn.
 *
 * @param id stable, and unique in the plan
 * @param locality the one whose triggers the flow runs, or that one of the kind {@code CALLS} calls
 * @param lanes how many copies of the flow run
 * @param circular whether an instance may need a stage again, or have to wait for an earlier one. The last stage is then at the
 *     source's site and leaves such instances to the next batch, which is made only when this one is retired.
 */
public record Flow(String id, Kind kind, @Nullable String locality, List<Stage> stages, int lanes, boolean circular) {
    public enum Kind {
        /** Its batches are tuples that the triggers on one space or queue take. */
        TRIGGER,
        /** Its batches are a clock's ticks, a topic's records, a table's changes or a webhook's deliveries, for all triggers on that locality. */
        FEED,
        /** Its batches are the site's instances that can go on: woken, retried, or run once. */
        RESUME,
        /** It has no batches: its one stage sends the stored requests to a service. */
        CALLS
    }

    public Stage source() {
        return stages.get(0);
    }
}
