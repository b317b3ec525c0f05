package io.klaimflow.runtime.interpreter;

import io.klaimflow.lang.value.Terminals;
import io.klaimflow.lang.value.Value;
import io.klaimflow.runtime.activity.TurnOutcomes;
import io.klaimflow.runtime.event.Event;
import io.klaimflow.runtime.event.Stop;
import io.klaimflow.runtime.history.HistoryRecorder;
import io.klaimflow.runtime.instance.Instance;
import io.klaimflow.runtime.instance.SharedValues;
import io.klaimflow.runtime.model.CallHistory;
import io.klaimflow.runtime.model.InstanceState;
import io.klaimflow.runtime.model.Joining;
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
    private final HistoryRecorder history;
    private final TurnOutcomes outcomes;
    private final List<Instance> onward = new ArrayList<>();
    private final List<Instance> unfinished = new ArrayList<>();
    private final List<Instance> handedOver = new ArrayList<>();
    private final List<Instance> resting = new ArrayList<>();
    private final List<StoredInstance> ready = new ArrayList<>();
    private final List<Calls.Call> calls = new ArrayList<>();
    private final List<DeadLetters.Letter> dead = new ArrayList<>();

    OutgoingInstances(
            StageSetup setup,
            TransactionBudget budget,
            SharedValues values,
            LongSupplier ids,
            HistoryRecorder history,
            TurnOutcomes outcomes) {
        this.setup = setup;
        this.budget = budget;
        this.values = values;
        this.ids = ids;
        this.history = history;
        this.outcomes = outcomes;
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
        history.leave(task.instance());
        to.add(task.instance());
    }

    void requeue(Instance instance) {
        ready.add(rest(instance));
    }

    void call(Instance instance, String service) {
        InstanceState.CallState call = (InstanceState.CallState) instance.state;
        CallHistory attempts =
                call.ending() instanceof InstanceState.Recalled recalled ? recalled.history() : CallHistory.NONE;
        calls.add(new Calls.Call(service, rest(instance, Stop.State.CALLING).with(call.ended(null)), attempts));
    }

    void deadLetter(Instance instance, int line, String cause, boolean inDoubt, @Nullable String refused) {
        history.note(instance, Event.Kind.DIED, Value.Num.of(line), new Value.Str(Terminals.harmless(cause)));
        outcomes.died(instance, cause);
        dead.add(new DeadLetters.Letter(
                setup.program(),
                store(instance, Stop.State.DEAD, line),
                line,
                cause,
                inDoubt,
                refused,
                setup.ambient().nowMillis()));
    }

    /** The row of an instance that will go on. */
    StoredInstance rest(Instance instance) {
        return rest(
                instance,
                instance.state instanceof InstanceState.Waiting
                        ? Stop.State.WAITING
                        : instance.state instanceof Joining ? Stop.State.JOINING : Stop.State.READY);
    }

    private StoredInstance rest(Instance instance, Stop.State state) {
        resting.add(instance);
        return store(instance, state, instance.step.line());
    }

    private StoredInstance store(Instance instance, Stop.State state, int line) {
        instance.history = history.stop(instance, state, line);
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
        history.write(transaction);
        return new TurnScheduler.Result(onward, unfinished, dead.size(), outcomes);
    }
}
