package io.klaimflow.runtime.protocol.batch;

import io.klaimflow.runtime.activity.Meters;
import io.klaimflow.runtime.instance.SharedValues;
import io.klaimflow.runtime.interpreter.FaultHook;
import io.klaimflow.runtime.interpreter.TurnCounter;
import io.klaimflow.runtime.interpreter.TurnScheduler;
import io.klaimflow.runtime.plan.Stage;
import io.klaimflow.runtime.plan.StageLocks;
import io.klaimflow.runtime.plan.StageRouter;
import io.klaimflow.runtime.protocol.lane.Lane;
import io.klaimflow.runtime.protocol.lane.RunContext;
import io.klaimflow.runtime.store.LockSet;
import io.klaimflow.runtime.store.Store;
import io.klaimflow.runtime.store.Transaction;
import io.klaimflow.runtime.transaction.StageSetup;

/** What a source and a later stage share: the store, the locks, and the means to run instances there. */
final class StageContext {
    final Lane lane;
    final Stage stage;
    final Store store;
    final RunContext context;
    final StageSetup setup;
    final StageLocks rules;
    private final LockSet locks;
    private final LockSet confinedLocks;

    StageContext(Lane lane, int index, RunContext context) {
        StageRouter map = lane.router(index);
        this.lane = lane;
        this.stage = lane.flow().stages().get(index);
        this.store = lane.deployment().store(stage);
        this.context = context;
        this.setup = lane.setup(map, context.environment(), context.supervisor().listener());
        this.rules = map.locks();
        this.locks = rules.of(lane.number(), false);
        this.confinedLocks = rules.of(lane.number(), true);
    }

    /**
     * Call it with the stage's own row locked: that lock comes first everywhere, so none can deadlock.
     *
     * @param confined see {@link StageLocks}
     */
    TurnScheduler scheduler(
            Transaction transaction,
            SharedValues values,
            TurnCounter turnCounter,
            FaultHook faultHook,
            boolean rowByRow,
            boolean confined) {
        transaction.lock(confined ? confinedLocks : locks);
        return new TurnScheduler(transaction, setup, values, turnCounter, faultHook, rowByRow);
    }

    void committed(int tuples, int deadLetters) {
        context.observer().committed(lane.flow(), stage, tuples, deadLetters);
        context.recorder().count(stage, Meters.TUPLES, tuples);
        context.recorder().count(stage, Meters.DEAD_LETTERS, deadLetters);
        context.supervisor().signalWork();
    }
}
