package io.klaimflow.runtime.plan;

import java.util.List;

/**
 * A chain of stages. The first is the source: it makes the batches that the others get in turn.
 *
 * @param id stable, and unique in the plan
 */
public record Flow(String id, Kind kind, List<Stage> stages) {
    public enum Kind {
        /** Its batches are tuples that the source's first action takes. */
        TRIGGER,
        /** Its batches are the site's instances that can go on: woken, retried, looping back, or run once. */
        RESUME
    }

    public Stage source() {
        return stages.get(0);
    }
}
