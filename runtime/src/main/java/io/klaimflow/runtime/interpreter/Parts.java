package io.klaimflow.runtime.interpreter;

import io.klaimflow.runtime.history.HistoryRecorder;
import io.klaimflow.runtime.model.Parent;
import io.klaimflow.runtime.transaction.JoinCache;
import io.klaimflow.runtime.transaction.KeyCache;
import io.klaimflow.runtime.transaction.Reservations;
import io.klaimflow.runtime.transaction.SnapshotCache;
import io.klaimflow.runtime.transaction.StageSetup;
import io.klaimflow.runtime.transaction.TransactionBudget;
import io.klaimflow.runtime.transaction.TransactionCache;
import io.klaimflow.runtime.transaction.WaitQueues;
import java.util.function.LongSupplier;
import org.jspecify.annotations.Nullable;

/** What the steps of one transaction work with. */
record Parts(
        StageSetup setup,
        TransactionBudget budget,
        TransactionCache workspace,
        KeyCache keys,
        JoinCache joins,
        SnapshotCache snapshots,
        WaitQueues waitQueues,
        Reservations reservations,
        Prefetcher prefetcher,
        Worklist worklist,
        OutgoingInstances outgoing,
        HistoryRecorder history,
        TurnCounter turnCounter,
        FaultHook faultHook,
        LongSupplier ids) {

    /** Says that what counts an instance may be needed, so that all such rows are read together. */
    void expect(@Nullable Parent parent) {
        keys.expect(parent);
        joins.expect(parent);
    }
}
