package io.klaimflow.runtime.protocol;

import io.klaimflow.runtime.activity.Meters;
import io.klaimflow.runtime.machine.Budget;
import io.klaimflow.runtime.machine.Intake;
import io.klaimflow.runtime.machine.Machine;
import io.klaimflow.runtime.machine.Setting;
import io.klaimflow.runtime.machine.Tripwire;
import io.klaimflow.runtime.plan.Stage;
import io.klaimflow.runtime.plan.StageMap;
import io.klaimflow.runtime.store.Space;
import io.klaimflow.runtime.store.Spaces;
import io.klaimflow.runtime.store.Store;
import io.klaimflow.runtime.store.Transaction;
import java.util.SortedMap;

/** What a source and a later stage share: the store, the locks, and the means to run instances there. */
final class Station {
    final Lane lane;
    final Stage stage;
    final Store store;
    final Context context;
    final Setting setting;
    private final SortedMap<Space, Spaces.Lock> locks;

    Station(Lane lane, int index, Context context) {
        Deployment deployment = lane.deployment();
        StageMap map = lane.map(index);
        this.lane = lane;
        this.stage = lane.flow().stages().get(index);
        this.store = deployment.store(stage);
        this.context = context;
        this.setting =
                deployment.setting(map, context.world(), context.supervisor().witness());
        this.locks = map.locks();
    }

    /** Call it with the stage's own row locked: that lock comes first everywhere, so none can deadlock. */
    Machine machine(Transaction transaction, Budget budget, Intake intake, Tripwire tripwire) {
        if (!locks.isEmpty()) {
            transaction.spaces().lock(locks);
        }
        return new Machine(transaction, setting, budget, intake, tripwire);
    }

    void committed(int tuples, int deadLetters) {
        context.observer().committed(lane.flow(), stage, tuples, deadLetters);
        context.recorder().count(stage, Meters.TUPLES, tuples);
        context.recorder().count(stage, Meters.DEAD_LETTERS, deadLetters);
        context.supervisor().ring();
    }
}
