package io.klaimflow.runtime.interpreter;

import io.klaimflow.runtime.instance.Instance;
import io.klaimflow.runtime.instance.SharedValues;
import io.klaimflow.runtime.model.CallHistory;
import io.klaimflow.runtime.model.InstanceState;
import io.klaimflow.runtime.model.StoredInstance;
import io.klaimflow.runtime.store.Calls;
import io.klaimflow.runtime.store.DeadLetters;
import io.klaimflow.runtime.store.Transaction;
import io.klaimflow.runtime.transaction.StageSetup;
import io.klaimflow.runtime.transaction.TransactionBudget;
import java.util.ArrayList;
import java.util.List;
import java.util.function.LongSupplier;
import org.jspecify.annotations.Nullable;

/** The instances that leave a transaction alive but unfinished, or dead. */
final class OutgoingInstances {
    private final StageSetup setup;
    private final TransactionBudget budget;
    private final SharedValues values;
    private final LongSupplier ids;
    private final List<Instance> onward = new ArrayList<>();
    private final List<Instance> unfinished = new ArrayList<>();
    private final List<Instance> handedOver = new ArrayList<>();
    private final List<Instance> resting = new ArrayList<>();
    private final List<StoredInstance> ready = new ArrayList<>();
    private final List<Calls.Call> calls = new ArrayList<>();
    private final List<DeadLetters.Letter> dead = new ArrayList<>();

    OutgoingInstances(StageSetup setup, TransactionBudget budget, SharedValues values, LongSupplier ids) {
        this.setup = setup;
        this.budget = budget;
        this.values = values;
        this.ids = ids;
    }

    /** The instance goes on with the batch, or after the last stage to the source. */
    void passOn(Task task) {
        leave(task, setup.stage().isLast() ? unfinished : onward);
    }

    /** The instance stays at the source, for the stream's next batch. */
    void keep(Task task) {
        leave(task, unfinished);
    }

    private void leave(Task task, List<Instance> to) {
        if (task.origin() != Task.Origin.PASSING) {
            budget.hold(task.instance());
        }
        if (task.origin() != Task.Origin.PASSING && task.origin() != Task.Origin.RESUMED) {
            handedOver.add(task.instance());
        }
        to.add(task.instance());
    }

    void requeue(Instance instance) {
        ready.add(rest(instance));
    }

    void call(Instance instance, String service) {
        InstanceState.CallState call = (InstanceState.CallState) instance.state;
        CallHistory history =
                call.ending() instanceof InstanceState.Recalled recalled ? recalled.history() : CallHistory.NONE;
        calls.add(new Calls.Call(service, rest(instance).with(call.ended(null)), history));
    }

    void deadLetter(Instance instance, int line, String cause, boolean inDoubt, @Nullable String refused) {
        dead.add(new DeadLetters.Letter(
                setup.program(),
                store(instance),
                line,
                cause,
                inDoubt,
                refused,
                setup.ambient().nowMillis()));
    }

    /** The row of an instance that will go on. */
    StoredInstance rest(Instance instance) {
        resting.add(instance);
        return store(instance);
    }

    private StoredInstance store(Instance instance) {
        instance.id = instance.id == 0 ? ids.getAsLong() : instance.id;
        budget.hold(instance);
        return instance.store(values);
    }

    TurnScheduler.Result write(Transaction transaction) {
        handedOver.forEach(setup.listener()::left);
        resting.forEach(setup.listener()::left);
        if (!ready.isEmpty()) {
            transaction.ready().add(setup.program(), ready);
        }
        if (!calls.isEmpty()) {
            transaction.calls().add(setup.program(), calls, transaction.nowMillis());
        }
        if (!dead.isEmpty()) {
            transaction.dead().add(dead);
        }
        return new TurnScheduler.Result(onward, unfinished, dead.size());
    }
}
