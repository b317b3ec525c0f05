package io.klaimflow.runtime.machine;

import io.klaimflow.lang.code.Scope;
import io.klaimflow.lang.value.Value;
import io.klaimflow.runtime.store.Calls;
import io.klaimflow.runtime.store.DeadLetters;
import io.klaimflow.runtime.store.StoredInstance;
import io.klaimflow.runtime.store.Transaction;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** The instances that leave a transaction alive but unfinished, or dead. */
final class Departures {
    private final Setting setting;
    private final Budget budget;
    private final List<Instance> onward = new ArrayList<>();
    private final List<Instance> passersBy = new ArrayList<>();
    private final List<StoredInstance> ready = new ArrayList<>();
    private final List<Calls.Call> calls = new ArrayList<>();
    private final List<DeadLetters.Letter> dead = new ArrayList<>();

    Departures(Setting setting, Budget budget) {
        this.setting = setting;
        this.budget = budget;
    }

    void passOn(Instance instance) {
        for (Scope.Binding binding : instance.step.scope().bindings()) {
            Value value = instance.frame[binding.slot()];
            budget.hold(value == null ? 0 : value.weight());
        }
        budget.hold(instance.carried == null ? 0 : Budget.weigh(instance.carried));
        onward.add(instance);
    }

    void passBy(Instance instance) {
        passersBy.add(instance);
    }

    void requeue(Instance instance) {
        ready.add(held(instance));
    }

    void call(Instance instance, String service) {
        calls.add(new Calls.Call(service, held(instance)));
    }

    void bury(Instance instance, int line, String cause, boolean inDoubt, @Nullable String refused) {
        dead.add(new DeadLetters.Letter(
                setting.program(),
                held(instance),
                line,
                cause,
                inDoubt,
                refused,
                setting.ambient().nowMillis()));
    }

    private StoredInstance held(Instance instance) {
        StoredInstance stored = instance.store();
        budget.hold(stored);
        return stored;
    }

    Machine.Result write(Transaction transaction) {
        onward.forEach(setting.witness()::passedOn);
        ready.forEach(setting.witness()::stored);
        calls.forEach(call -> setting.witness().stored(call.instance()));
        onward.addAll(passersBy);
        if (!ready.isEmpty()) {
            transaction.ready().add(setting.program(), ready);
        }
        if (!calls.isEmpty()) {
            transaction.calls().add(setting.program(), calls, setting.ambient().nowMillis());
        }
        if (!dead.isEmpty()) {
            transaction.dead().add(dead);
        }
        return new Machine.Result(Payload.encode(Agenda.inOrder(onward)), dead.size());
    }
}
