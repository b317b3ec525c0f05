package io.klaimflow.runtime.protocol;

import io.klaimflow.runtime.activity.Meters;
import io.klaimflow.runtime.instance.SharedValues;
import io.klaimflow.runtime.machine.Intake;
import io.klaimflow.runtime.machine.Machine;
import io.klaimflow.runtime.machine.Setting;
import io.klaimflow.runtime.machine.Tripwire;
import io.klaimflow.runtime.plan.Stage;
import io.klaimflow.runtime.plan.StageMap;
import io.klaimflow.runtime.store.LockSet;
import io.klaimflow.runtime.store.Store;
import io.klaimflow.runtime.store.Transaction;

/** What a source and a later stage share: the store, the locks, and the means to run instances there. */
final class StageContext {
    final Lane lane;
    final Stage stage;
    final Store store;
    final Context context;
    final Setting setting;
    private final LockSet locks;

    StageContext(Lane lane, int index, Context context) {
        StageMap map = lane.map(index);
        this.lane = lane;
        this.stage = lane.flow().stages().get(index);
        this.store = lane.deployment().store(stage);
        this.context = context;
        this.setting = lane.setting(map, context.world(), context.supervisor().witness());
        this.locks = map.locks(lane.number());
    }

    /** Call it with the stage's own row locked: that lock comes first everywhere, so none can deadlock. */
    Machine machine(Transaction transaction, SharedValues values, Intake intake, Tripwire tripwire, boolean rowByRow) {
        transaction.lock(locks);
        return new Machine(transaction, setting, values, intake, tripwire, rowByRow);
    }

    void committed(int tuples, int deadLetters) {
        context.observer().committed(lane.flow(), stage, tuples, deadLetters);
        context.recorder().count(stage, Meters.TUPLES, tuples);
        context.recorder().count(stage, Meters.DEAD_LETTERS, deadLetters);
        context.supervisor().ring();
    }
}
