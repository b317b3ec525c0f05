package io.klaimflow.console.view;

import io.klaimflow.runtime.model.InstanceCount;
import io.klaimflow.runtime.model.InstanceCount.Kind;
import io.klaimflow.runtime.store.Catalog;
import io.klaimflow.runtime.store.Ledger;
import io.klaimflow.runtime.store.Store;
import io.klaimflow.runtime.store.audit.Activity;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** One store's records, of all programs. */
record StoreContents(
        Store store,
        List<Catalog.SavedPlan> plans,

        List<Ledger.Stream> streams,
        List<Ledger.Progress> progress,
        Map<Kind, List<InstanceCount>> tallies,
        List<Activity.Meter> meters) {

    static StoreContents of(Store store) {
        return store.read(tx -> {
            List<Catalog.SavedPlan> plans = tx.catalog().plans();
            return new StoreContents(
                    store,
                    plans,
                    tx.ledger().streams(),
                    tx.ledger().progress(),
                    Stream.of(Kind.READY, Kind.WAITING, Kind.CALLING, Kind.HELD, Kind.DEAD)
                            .collect(Collectors.toMap(kind -> kind, tx::tally)),
                    tx.activity().meters());
        });
    }
}
