package io.klaimflow.runtime.interpreter;

import io.klaimflow.lang.code.Compute;
import io.klaimflow.lang.code.EvaluationContext;
import io.klaimflow.lang.code.Expression;
import io.klaimflow.lang.code.Handler;
import io.klaimflow.lang.code.Locality;
import io.klaimflow.lang.code.Op;
import io.klaimflow.lang.code.Step;
import io.klaimflow.lang.value.Failure;
import io.klaimflow.lang.value.Json;
import io.klaimflow.lang.value.Pattern;
import io.klaimflow.lang.value.Value;
import io.klaimflow.runtime.instance.Instance;
import io.klaimflow.runtime.model.InstanceState;
import io.klaimflow.runtime.model.Parent;
import io.klaimflow.runtime.model.Space;
import io.klaimflow.runtime.plan.StageRouter;
import io.klaimflow.runtime.program.ProgramTexts;
import io.klaimflow.runtime.program.ResourceAccess;
import io.klaimflow.runtime.program.SpaceRef;
import io.klaimflow.runtime.program.StepGraph;
import java.math.BigDecimal;
import java.math.RoundingMode;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.OptionalLong;
import java.util.function.IntSupplier;
import org.jspecify.annotations.Nullable;

/** Takes one instance through its steps, until it ends, pauses, dies or cannot go on in this transaction. */
final class Interpreter {
    /** In place of a step's index: the instance is no longer the interpreter's concern. */
    static final int LEFT = -2;

    /** An endless loop pauses at this call, so that it starves nobody. */
    private static final int CALLS_PER_TURN = 10_000;

    private static final BigDecimal LONGEST_WAIT_MILLIS = BigDecimal.valueOf(Long.MAX_VALUE / 2);

    private final TurnScheduler scheduler;
    private final StageSetup setup;
    private final EvaluationContext ambient;
    private final Actions.Parts parts;
    private final Actions actions;
    private final ServiceCalls serviceCalls;
    private final Worklist worklist;
    private final KeyCache keys;

    Interpreter(TurnScheduler scheduler, StageSetup setup, Actions.Parts parts, Worklist worklist, KeyCache keys) {
        this.scheduler = scheduler;
        this.setup = setup;
        this.ambient = parts.budget();
        this.parts = parts;
        this.actions = new Actions(setup, parts);
        this.serviceCalls = new ServiceCalls(setup, actions, parts.budget(), parts.outgoing(), parts.faultHook());
        this.worklist = worklist;
        this.keys = keys;
    }

    /** @param first takes the step that the instance stands at, in place of the interpreter; null for none */
    void run(Task task, @Nullable IntSupplier first) {
        Instance instance = task.instance();
        for (boolean arrived = true; ; arrived = false) {
            int next;
            try {
                next = arrived && first != null ? first.getAsInt() : step(task, arrived);
            } catch (Failure failure) {
                next = fail(instance, new Actions.Failed(failure, instance.step));
            } catch (Actions.Failed failed) {
                next = fail(instance, failed);
            }
            if (next == Step.END) {
                end(task);
            }
            if (next < 0) {
                return;
            }
            instance.moveTo(next);
        }
    }

    /** @param arrived whether the instance stood at this step when the transaction took it up */
    private int step(Task task, boolean arrived) {
        Instance instance = task.instance();
        Step step = instance.step;
        Op op = step.op();
        parts.budget().step();
        if (instance.state instanceof InstanceState.Ended) {
            return Step.END;
        } else if (instance.state instanceof InstanceState.Claimed) {
            return begin(instance, false);
        } else if (op instanceof Op.Each each) {
            return each(task, each);
        } else if (op instanceof Op.Fork fork) {
            return fork(task, fork);
        } else if (op instanceof Op.Call call) {
            return call(task, call);
        } else if (op instanceof Op.Sleep sleep) {
            return pause(instance, List.of(), OptionalLong.of(millis(instance, sleep.millis())));
        } else if (op instanceof Compute.Repeat && !arrived && endsPart(task)) {
            return LEFT;
        } else if ((op instanceof Op.Located || op instanceof Op.Atomic) && leavesStage(task, arrived)) {
            return LEFT;
        } else if (op instanceof Op.Await await) {
            return await(task, await);
        } else if (op instanceof Op.Out out
                && instance.target(out.place()).space().kind() instanceof Locality.Service) {
            return serviceCalls.step(instance, out, out.place().name());
        }
        int next = actions.perform(task, step);
        actions.takeStarted().forEach(child -> worklist.spawn(task.child(child)));
        return next;
    }

    /**
     * Takes a trigger's first step: the instance gets its key, or its tuple is held.
     *
     * @param isOldest see {@link KeyCache#acquire}
     */
    int begin(Instance instance, boolean isOldest) {
        Op.Await head = (Op.Await) instance.step.op();
        instance.bind(head.template(), instance.state.operands());
        parts.faultHook().reach(instance.text, instance.step, instance.order);
        Parent wanted = instance.parent != null ? instance.parent : Triggers.wantedKey(instance, ambient);
        if (wanted != null && !keys.acquire(instance, wanted, isOldest)) {
            parts.budget().hold(instance.state.operands());
            return LEFT;
        }
        return head.next();
    }

    private boolean leavesStage(Task task, boolean arrived) {
        Instance instance = task.instance();
        StageRouter.Route route = setup.stage().route(instance);
        boolean journalled = arrived && instance.state instanceof InstanceState.Evaluated;
        if (route.way() == StageRouter.Way.HERE && (journalled || !route.journalsArguments())) {
            scheduler.arrive(instance);
            return false;
        }
        if (route.journalsArguments()) {
            instance.state = new InstanceState.Evaluated(actions.arguments(instance, (Op.Out) instance.step.op()));
        }
        scheduler.defer(task, route.way());
        return true;
    }

    private int await(Task task, Op.Await await) {
        Instance instance = task.instance();
        parts.faultHook().reach(instance.text, instance.step, instance.order);
        SpaceRef target = instance.target(await.place());
        Pattern pattern = actions.pattern(instance, await, target);
        OptionalLong patience =
                await.within() == null ? OptionalLong.empty() : OptionalLong.of(millis(instance, await.within()));
        if (actions.take(task, instance.step, target, pattern)) {
            return await.next();
        }
        return patience.orElse(1) == 0 ? await.otherwise() : pause(instance, target.unwrap(pattern.key()), patience);
    }

    private int pause(Instance instance, List<Value> key, OptionalLong patienceMillis) {
        instance.state = new InstanceState.Waiting(key);
        parts.waitQueues().enter(instance, patienceMillis);
        return LEFT;
    }

    private long millis(Instance instance, Expression duration) {
        Value value = duration.evaluate(instance.frame, ambient);
        if (!(value instanceof Value.Num millis)) {
            throw new Failure("a duration is a number of milliseconds, not " + Json.excerpt(value));
        }
        BigDecimal bounded = millis.value().max(BigDecimal.ZERO).min(LONGEST_WAIT_MILLIS);
        return bounded.setScale(0, RoundingMode.CEILING).longValue();
    }

    /** Starts one child, and puts the instance back behind it. For the last element the instance itself goes on. */
    private int each(Task task, Op.Each each) {
        Instance instance = task.instance();
        if (!(instance.state instanceof InstanceState.Forking)) {
            Value list = each.list().evaluate(instance.frame, ambient);
            if (!(list instanceof Value.Seq seq)) {
                throw new Failure("each needs a list, not " + Json.excerpt(list));
            } else if (seq.items().isEmpty()) {
                return Step.END;
            }
            instance.frame[each.items()] = list;
            instance.state = new InstanceState.Forking(0);
        } else if (endsPart(task)) {
            return LEFT;
        }
        List<Value> items = ((Value.Seq) Objects.requireNonNull(instance.frame[each.items()])).items();
        int started = ((InstanceState.Forking) instance.state).started();
        if (each.next() == Step.END) {
            return Step.END;
        }
        Instance child = instance;
        if (started + 1 < items.size()) {
            keys.fork(instance);
            child = instance.child();
            instance.state = new InstanceState.Forking(started + 1);
            worklist.push(task.child(instance));
        }
        child.frame[each.items()] = null;
        child.frame[each.slot()] = items.get(started);
        child.moveTo(each.next());
        worklist.push(task.child(child));
        return LEFT;
    }

    /** The last side is the instance itself. */
    private int fork(Task task, Op.Fork fork) {
        Instance instance = task.instance();
        List<Integer> sides =
                fork.successors().stream().filter(side -> side != Step.END).toList();
        for (int i = 1; i < sides.size(); i++) {
            keys.fork(instance);
        }
        for (int i = sides.size() - 1; i >= 0; i--) {
            Instance side = i == sides.size() - 1 ? instance.copy() : instance.child();
            side.moveTo(sides.get(i));
            parts.budget().hold(side);
            worklist.push(task.child(side));
        }
        return sides.isEmpty() ? Step.END : LEFT;
    }

    private int call(Task task, Op.Call call) {
        Instance instance = task.instance();
        List<Value> arguments = instance.evaluate(call.arguments(), ambient);
        ProgramTexts.Callee callee = setup.texts().callee(call);
        if (callee.proc().entry() == Step.END) {
            return Step.END;
        }
        TransactionBudget.checkBindings(arguments.toArray(Value[]::new));
        instance.become(callee, arguments);
        if (++instance.calls >= CALLS_PER_TURN && !restsOnRead(instance, task.turn())) {
            parts.outgoing().requeue(instance);
            return LEFT;
        }
        return endsPart(task) ? LEFT : instance.step.index();
    }

    /** Between two rounds, children or calls: leaves the rest of a long turn to the next transaction, and says whether it did. */
    private boolean endsPart(Task task) {
        if (!parts.budget().endsPart()) {
            return false;
        }
        boolean indivisible = restsOnRead(task.instance(), task.turn());
        for (Iterator<Task> rest = worklist.iterator(); !indivisible && rest.hasNext(); ) {
            Task other = rest.next();
            if (other.origin() != Task.Origin.CHILD) {
                break;
            }
            indivisible = other.turn().equals(task.turn())
                    && !Worklist.isSpawned(other.instance())
                    && restsOnRead(other.instance(), task.turn());
        }
        if (!indivisible) {
            scheduler.interrupt(task);
            return true;
        }
        try {
            parts.budget().checkTurn();
            return false;
        } catch (TransactionBudget.OverLimit limit) {
            throw limit.failure();
        }
    }

    /** Whether the instance may yet write a locality on the strength of what its turn has read there. */
    private boolean restsOnRead(Instance instance, Task.Turn turn) {
        StepGraph graph = setup.graph();
        for (Map.Entry<Space, Task.Read> read : turn.reads.entrySet()) {
            String resource = graph.resource(read.getKey());
            for (ResourceAccess access : graph.node(read.getValue().step()).accesses()) {
                if (access.resource().equals(resource)
                        && setup.dependencies()
                                .mayWriteWhatWasRead(
                                        graph.node(instance.step),
                                        access,
                                        read.getValue().isFollowedByOut())) {
                    return true;
                }
            }
        }
        return false;
    }

    private void end(Task task) {
        Instance instance = task.instance();
        Parent remote = keys.end(instance.parent);
        if (remote != null) {
            Instance message = Instance.start(instance.text, instance.step.index());
            message.state = new InstanceState.Ended();
            message.parent = remote;
            message.order = instance.order;
            scheduler.defer(
                    new Task(message, Task.Origin.CHILD, new Task.Turn()),
                    setup.stage().wayTo(remote));
        }
    }

    private int fail(Instance instance, Actions.Failed failed) {
        Handler handler = instance.step.handler();
        if (handler == null) {
            parts.outgoing().deadLetter(instance, failed.line, failed.failure.reason(), false, null);
            return LEFT;
        }
        handler.enter(instance.frame, failed.failure.error(failed.line));
        return handler.next();
    }
}
