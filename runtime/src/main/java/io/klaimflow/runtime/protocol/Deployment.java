package io.klaimflow.runtime.protocol;

import io.klaimflow.runtime.machine.Texts;
import io.klaimflow.runtime.plan.Flow;
import io.klaimflow.runtime.plan.Plan;
import io.klaimflow.runtime.plan.Stage;
import io.klaimflow.runtime.store.Ledger;
import io.klaimflow.runtime.store.Store;
import java.util.Map;
import java.util.Objects;

/**
 * A plan, with its texts loaded and its stores open.
 *
 * @param id under which the plan is stored, and by which streams name it
 * @param stores by site
 */
public record Deployment(String id, Plan plan, Texts texts, Map<String, Store> stores) {
    public Store store(String site) {
        return Objects.requireNonNull(stores.get(site));
    }

    public Store store(Stage stage) {
        return store(stage.site());
    }

    /** The lane that a stream of this plan numbers. */
    public Lane lane(Ledger.Stream stream) {
        Flow flow = plan.flows().stream()
                .filter(candidate -> candidate.id().equals(stream.flow()))
                .findFirst()
                .orElseThrow();
        return new Lane(this, flow, stream.lane(), stream.id(), stream.epoch());
    }
}
