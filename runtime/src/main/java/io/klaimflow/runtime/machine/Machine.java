package io.klaimflow.runtime.machine;

import io.klaimflow.lang.code.Ambient;
import io.klaimflow.lang.code.Expression;
import io.klaimflow.lang.code.Handler;
import io.klaimflow.lang.code.Locality;
import io.klaimflow.lang.code.Op;
import io.klaimflow.lang.code.Scope;
import io.klaimflow.lang.code.Step;
import io.klaimflow.lang.value.Failure;
import io.klaimflow.lang.value.Json;
import io.klaimflow.lang.value.Pattern;
import io.klaimflow.lang.value.Value;
import io.klaimflow.runtime.store.Space;
import io.klaimflow.runtime.store.Transaction;
import java.math.BigDecimal;
import java.math.RoundingMode;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalLong;
import org.jspecify.annotations.Nullable;

/**
 * Runs instances inside one transaction until each has ended, waits, has died or needs another stage. Use it once: admit
 * instances, {@link #run}, {@link #writeEffects}, {@link #writeInstances}.
 */
public final class Machine {
    private static final BigDecimal LONGEST_WAIT_MILLIS = BigDecimal.valueOf(Long.MAX_VALUE / 2);

    /** The {@link Payload} for the next stage, and how many instances died. */
    @SuppressWarnings("ArrayRecordComponent") // Results are never compared.
    public record Result(byte[] onward, int deadLetters) {}

    private final Transaction transaction;
    private final Setting setting;
    private final Ambient ambient;
    private final Budget budget;
    private final Intake intake;
    private final Tripwire tripwire;
    private final Agenda agenda;
    private final Workspace workspace;
    private final WaitingRoom waitingRoom;
    private final Actions actions;
    private final Departures departures;
    private final ServiceCalls serviceCalls;

    public Machine(Transaction transaction, Setting setting, Budget budget, Intake intake, Tripwire tripwire) {
        this.transaction = transaction;
        this.setting = setting;
        this.ambient = setting.ambient();
        this.budget = budget;
        this.intake = intake;
        this.tripwire = tripwire;
        this.agenda = new Agenda(setting.texts());
        this.workspace = new Workspace(transaction, setting, budget);
        this.waitingRoom = new WaitingRoom(transaction.waiters(), setting, workspace, budget, intake, this::matched);
        this.actions = new Actions(setting, workspace, waitingRoom, budget, tripwire);
        this.departures = new Departures(setting, budget);
        this.serviceCalls = new ServiceCalls(setting, actions, departures, tripwire);
    }

    /** Admits the batch's instance with that index. */
    public void admit(Instance instance, int order) {
        instance.order = order;
        setting.witness().resumed(instance);
        agenda.add(instance);
    }

    /** Keeps the place in the output of an instance that is a later stage's. */
    public void passBy(Instance instance, int order) {
        instance.order = order;
        departures.passBy(instance);
    }

    /** Starts an instance of a trigger whose first action has taken this tuple. */
    public void admitMatched(Instance instance, List<Value> tuple) {
        Op.Await await = (Op.Await) instance.step.op();
        setting.witness().triggered(instance, tuple);
        instance.bind(await.template(), tuple);
        intake.take(instance);
        tripwire.reach(instance.text, instance.step, instance.order);
        proceed(instance, await.next());
    }

    /**
     * Admits the batch's instance with that index, whose {@code out} to a topic is behind it.
     *
     * @param refusal why the topic did not take its tuple, or null if it did
     */
    public void admitPublished(Instance instance, int order, @Nullable String refusal) {
        instance.order = order;
        if (refusal == null) {
            setting.witness().published(instance);
        } else {
            setting.witness().resumed(instance);
        }
        afterOut(instance, refusal);
    }

    /** Makes a dead letter of input that no instance can hold. */
    public void refuse(Instance instance, String input, String cause) {
        setting.witness().refused(instance, input);
        intake.take(instance);
        departures.bury(instance, instance.step.line(), cause, false, input);
    }

    public void buryInDoubt(Instance instance) {
        departures.bury(
                instance,
                instance.step.line(),
                "the run stopped before this effect was confirmed (at-most-once)",
                true,
                null);
    }

    public void run() {
        for (List<Instance> group = agenda.next(); !group.isEmpty(); group = agenda.next()) {
            step(group);
            waitingRoom.serve();
        }
    }

    /** Writes what the instances did to spaces. */
    public void writeEffects() {
        workspace.write();
    }

    /** Writes what became of the instances. Only under at-least-once is that another transaction than the first. */
    public Result writeInstances(Transaction into) {
        waitingRoom.write(into.waiters());
        return departures.write(into);
    }

    /** Admits an instance that comes from the store, and not with a batch. */
    void admitStored(Instance instance) {
        setting.witness().resumed(instance);
        intake.take(instance);
        agenda.add(instance);
    }

    public void admitRunOnce(Instance instance) {
        setting.witness().began(instance);
        intake.take(instance);
        agenda.add(instance);
    }

    public Waker waker() {
        return new Waker(transaction, setting, this, waitingRoom, intake, budget);
    }

    /** Sends a waiter on without a match. */
    void timeOut(WaitingRoom.Waiter waiter) {
        waitingRoom.leave(waiter);
        Op op = waiter.instance.step.op();
        proceed(waiter.instance, op instanceof Op.Await await ? await.otherwise() : ((Op.Sleep) op).next());
    }

    private void matched(Instance instance, List<Value> tuple) {
        Op.Await await = (Op.Await) instance.step.op();
        instance.bind(await.template(), instance.target(await.place()).unwrap(tuple));
        proceed(instance, await.next());
    }

    /** Takes one step with instances that all stand before it. */
    private void step(List<Instance> group) {
        Step step = group.get(0).step;
        List<Op.Located> located = group.get(0).text.actions(step);
        List<Instance> own = located.isEmpty() ? group : sendOthersAway(group, located);
        if (step.op() instanceof Op.Await await) {
            await(own, await);
            return;
        }
        Text text = group.get(0).text;
        Optional<Space> table = text.destination(step, Locality.Table.class);
        if (table.isPresent()) {
            putRows(own, table.get());
            return;
        }
        Space service = text.destination(step, Locality.Service.class).orElse(null);
        if (own.size() > 1) {
            actions.prefetch(own);
        }
        for (Instance instance : own) {
            try {
                if (service == null) {
                    step(instance, step.op());
                } else {
                    proceed(instance, serviceCalls.step(instance, (Op.Out) step.op(), service.name()));
                }
            } catch (Failure failure) {
                fail(instance, failure);
            } catch (Actions.Failed failed) {
                fail(instance, failed);
            }
        }
    }

    private void step(Instance instance, Op op) {
        if (op instanceof Op.Each each) {
            each(instance, each);
        } else if (op instanceof Op.Fork fork) {
            fork.successors().forEach(branch -> fork(instance.copy(), branch));
        } else if (op instanceof Op.Call call) {
            call(instance, call);
        } else if (op instanceof Op.Sleep sleep) {
            waitingRoom.enter(instance, null, OptionalLong.of(millis(instance, sleep.millis())));
        } else {
            int next = actions.perform(instance, instance.step);
            actions.drainStarted(this::takeTurn);
            proceed(instance, next);
        }
    }

    /** Writes the rows of a group that stands at an {@code out} to a user's table, in one go. */
    private void putRows(List<Instance> group, Space table) {
        List<Instance> writers = new ArrayList<>(group.size());
        List<List<Value>> tuples = new ArrayList<>(group.size());
        for (Instance instance : group) {
            try {
                tripwire.reach(instance.text, instance.step, instance.order);
                List<Value> tuple = actions.arguments(instance, (Op.Out) instance.step.op());
                budget.hold(Budget.weigh(tuple));
                tuples.add(tuple);
                writers.add(instance);
            } catch (Failure failure) {
                fail(instance, failure);
            }
        }
        Map<Integer, String> refused = tuples.isEmpty() ? Map.of() : actions.putRows(table, tuples);
        for (int i = 0; i < writers.size(); i++) {
            afterOut(writers.get(i), refused.get(i));
        }
    }

    private void afterOut(Instance instance, @Nullable String refusal) {
        if (refusal == null) {
            proceed(instance, ((Op.Out) instance.step.op()).next());
        } else {
            fail(instance, new Failure(refusal));
        }
    }

    /** Keeps the instances whose action is this stage's. */
    private List<Instance> sendOthersAway(List<Instance> group, List<Op.Located> located) {
        List<Instance> own = new ArrayList<>(group.size());
        Router router = new Router(setting.territory(), group.get(0), located);
        for (Instance instance : group) {
            try {
                Territory.Route route = router.route(instance);
                Territory.Way way = route.way();
                if (route.journalsArguments() && instance.carried == null) {
                    instance.carried = actions.arguments(instance, (Op.Out) instance.step.op());
                    // It has looped back to this stage's action, and its arguments are in no journal yet.
                    way = way == Territory.Way.HERE ? Territory.Way.BACK : way;
                }
                switch (way) {
                    case HERE -> own.add(instance);
                    case LATER -> departures.passOn(instance);
                    case BACK -> departures.requeue(instance);
                }
            } catch (Failure failure) {
                fail(instance, failure);
            }
        }
        return own;
    }

    private void await(List<Instance> group, Op.Await await) {
        Map<WaitingRoom.Waiter, WaitingRoom.Line> impatient = new LinkedHashMap<>();
        for (Instance instance : group) {
            try {
                tripwire.reach(instance.text, instance.step, instance.order);
                Target target = instance.target(await.place());
                List<Value> key = instance.evaluate(await.template().actuals(), ambient);
                OptionalLong patience = await.within() == null
                        ? OptionalLong.empty()
                        : OptionalLong.of(millis(instance, await.within()));
                instance.carried = key;
                WaitingRoom.Line line = waitingRoom.stir(
                        target.space(), target.wrap(new Pattern(await.template().shape(), key)));
                WaitingRoom.Waiter waiter = waitingRoom.enter(instance, line, patience);
                if (patience.isPresent() && patience.getAsLong() == 0) {
                    impatient.put(waiter, line);
                }
            } catch (Failure failure) {
                fail(instance, failure);
            }
        }
        waitingRoom.serve();
        timeOutUnserved(impatient);
    }

    /** One in a blocked line stays: a match may yet be left for it, and its deadline brings it back. */
    void timeOutUnserved(Map<WaitingRoom.Waiter, WaitingRoom.Line> due) {
        due.forEach((waiter, line) -> {
            if (!waiter.left && !line.blocked) {
                timeOut(waiter);
            }
        });
    }

    private long millis(Instance instance, Expression duration) {
        Value value = duration.evaluate(instance.frame, ambient);
        if (!(value instanceof Value.Num millis)) {
            throw new Failure("a duration is a number of milliseconds, not " + Json.excerpt(value));
        }
        BigDecimal bounded = millis.value().max(BigDecimal.ZERO).min(LONGEST_WAIT_MILLIS);
        return bounded.setScale(0, RoundingMode.CEILING).longValue();
    }

    private void each(Instance instance, Op.Each each) {
        List<Value> elements = instance.carried;
        if (elements == null) {
            Value list = each.list().evaluate(instance.frame, ambient);
            if (!(list instanceof Value.Seq seq)) {
                throw new Failure("each needs a list, not " + Json.excerpt(list));
            }
            elements = seq.items();
        }
        for (int i = 0; i < elements.size(); i++) {
            if (!budget.grantTurn() && i > 0) {
                instance.carried = elements.subList(i, elements.size());
                departures.requeue(instance);
                return;
            }
            Instance child = instance.copy();
            child.frame[each.slot()] = elements.get(i);
            proceed(child, each.next());
        }
    }

    private void fork(Instance child, int branch) {
        if (branch != Step.END) {
            child.moveTo(branch);
            takeTurn(child);
        }
    }

    private void call(Instance instance, Op.Call call) {
        List<Value> arguments = instance.evaluate(call.arguments(), ambient);
        Texts.Callee callee = setting.texts().callee(call);
        if (callee.proc().entry() != Step.END) {
            Instance called = Instance.start(callee.text(), callee.proc().entry());
            called.order = instance.order;
            called.frame[Scope.SELF_SLOT] = instance.frame[Scope.SELF_SLOT];
            for (int i = 0; i < arguments.size(); i++) {
                called.frame[callee.proc().slots().get(i)] = arguments.get(i);
            }
            takeTurn(called);
        }
    }

    private void proceed(Instance instance, int next) {
        if (next == Step.END) {
            return;
        }
        boolean loops = next <= instance.step.index();
        instance.moveTo(next);
        if (loops) {
            takeTurn(instance);
        } else {
            agenda.add(instance);
        }
    }

    private void takeTurn(Instance instance) {
        if (budget.grantTurn()) {
            agenda.add(instance);
        } else {
            departures.requeue(instance);
        }
    }

    private void fail(Instance instance, Failure failure) {
        fail(instance, new Actions.Failed(failure, instance.step));
    }

    private void fail(Instance instance, Actions.Failed failed) {
        Handler handler = instance.step.handler();
        if (handler == null) {
            departures.bury(instance, failed.line, failed.reason, false, null);
        } else {
            handler.enter(instance.frame, failed.reason, failed.line);
            proceed(instance, handler.next());
        }
    }
}
