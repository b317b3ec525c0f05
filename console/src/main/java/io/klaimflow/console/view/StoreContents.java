package io.klaimflow.console.view;

import io.klaimflow.runtime.model.InstanceCount;
import io.klaimflow.runtime.store.Activity;
import io.klaimflow.runtime.store.Catalog;
import io.klaimflow.runtime.store.Ledger;
import io.klaimflow.runtime.store.Store;
import java.util.List;
import java.util.Set;
import java.util.stream.Collectors;

/** One store's records, of all programs. */
record StoreContents(
        Store store,
        List<Catalog.SavedPlan> plans,
        Set<String> paused,
        List<Ledger.Stream> streams,
        List<Ledger.Progress> progress,
        List<InstanceCount> ready,
        List<InstanceCount> waiting,
        List<InstanceCount> calling,
        List<InstanceCount> dead,
        List<Activity.Meter> meters) {

    static StoreContents of(Store store) {
        return store.read(tx -> {
            List<Catalog.SavedPlan> plans = tx.catalog().plans();
            return new StoreContents(
                    store,
                    plans,
                    plans.stream()
                            .map(Catalog.SavedPlan::program)
                            .filter(tx.catalog()::isPaused)
                            .collect(Collectors.toSet()),
                    tx.ledger().streams(),
                    tx.ledger().progress(),
                    tx.ready().tally(),
                    tx.waiters().tally(),
                    tx.calls().tally(),
                    tx.dead().tally(),
                    tx.activity().meters());
        });
    }
}
