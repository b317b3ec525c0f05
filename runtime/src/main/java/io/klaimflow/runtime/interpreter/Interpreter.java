package io.klaimflow.runtime.interpreter;

import io.klaimflow.lang.code.Compute;
import io.klaimflow.lang.code.Locality;
import io.klaimflow.lang.code.Op;
import io.klaimflow.lang.code.Step;
import io.klaimflow.lang.value.Failure;
import io.klaimflow.lang.value.Value;
import io.klaimflow.runtime.event.Event;
import io.klaimflow.runtime.instance.Instance;
import io.klaimflow.runtime.model.Checking;
import io.klaimflow.runtime.model.Due;
import io.klaimflow.runtime.model.Ended;
import io.klaimflow.runtime.model.InstanceState;
import io.klaimflow.runtime.model.Notice;
import io.klaimflow.runtime.model.Parent;
import io.klaimflow.runtime.plan.StageRouter;
import io.klaimflow.runtime.program.ProgramTexts;
import io.klaimflow.runtime.transaction.StageSetup;
import io.klaimflow.runtime.transaction.StepFailure;
import io.klaimflow.runtime.transaction.TransactionBudget;
import java.util.List;
import java.util.Map;
import java.util.function.IntSupplier;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Takes one instance through its steps, until it ends, pauses, dies or cannot go on in this transaction. */
final class Interpreter {
    /** In place of a step's index: the instance is no longer the interpreter's concern. */
    static final int LEFT = -2;

    /** An endless loop pauses at this call, so that it starves nobody. */
    private static final int CALLS_PER_TURN = 10_000;

    private static final int MAX_RETURNING_CALLS = 1000;

    final Guards guards;
    final Cancellations cancellations;
    final Waits waits;
    final MatchLoops loops;
    private final TurnScheduler scheduler;
    private final StageSetup setup;
    private final Parts parts;
    private final Actions actions;
    private final ServiceCalls serviceCalls;
    private final TurnCuts cuts;
    private final Blocks blocks;
    private final Catches catches;
    private final Forks forks;

    Interpreter(TurnScheduler scheduler, Parts parts) {
        this.scheduler = scheduler;
        this.setup = parts.setup();
        this.parts = parts;
        this.loops = new MatchLoops(scheduler, parts);
        this.actions = new Actions(parts, loops);
        this.guards = new Guards(scheduler, parts);
        this.cancellations = new Cancellations(scheduler, parts, guards);
        this.waits = new Waits(parts, actions, cancellations);
        this.serviceCalls = new ServiceCalls(parts, actions, cancellations);
        this.cuts = new TurnCuts(scheduler, parts);
        this.blocks = new Blocks(scheduler, parts, actions, guards);
        this.catches = new Catches(parts, blocks, cancellations, loops);
        this.forks = new Forks(scheduler, parts, actions, blocks, cancellations, cuts);
    }

    /** @param first takes the step that the instance stands at, in place of the interpreter; null for none */
    void run(Task task, @Nullable IntSupplier first) {
        Instance instance = task.instance();
        parts.history().takeUp(instance);
        for (boolean arrived = true; ; arrived = false) {
            int next;
            try {
                next = advance(task, arrived, arrived ? first : null);
            } catch (Cancelled cancelled) {
                Map<String, Value> error = cancelled.cancellation.error().fields();
                parts.history()
                        .note(
                                instance,
                                instance.step,
                                Event.Kind.CANCELLED,
                                Stream.of("message", "tuple")
                                        .filter(error::containsKey)
                                        .map(error::get)
                                        .toList());
                next = catches.unwind(task, cancelled.cancellation);
            }
            if (next == Step.END && instance.parent != null) {
                instance.state = Ended.DONE;
                catches.end(task, Ended.DONE);
            }
            if (next < 0) {
                return;
            }
            instance.moveTo(next);
        }
    }

    private int advance(Task task, boolean arrived, @Nullable IntSupplier first) {
        Step step = task.instance().step;
        try {
            int next = first != null ? first.getAsInt() : step(task, arrived);
            return next == LEFT || step.region() == null ? next : catches.follow(task, step.region(), next);
        } catch (Failure failure) {
            return catches.raise(task, new StepFailure(failure, task.instance().step));
        } catch (StepFailure failed) {
            return catches.raise(task, failed);
        }
    }

    /** @param arrived whether the instance stood at this step when the transaction took it up */
    private int step(Task task, boolean arrived) {
        Instance instance = task.instance();
        Step step = instance.step;
        parts.budget().step();
        if (!(instance.state instanceof InstanceState.Ready)) {
            return resume(task, arrived);
        }
        return (isBetweenRounds(instance, step.op()) && !arrived && cuts.endsPart(task)) || leavesStage(task, arrived)
                ? LEFT
                : perform(task);
    }

    private static boolean isBetweenRounds(Instance instance, Op op) {
        return op instanceof Compute.Repeat
                || (op instanceof Op.Scan scan
                        && (scan.kind() == Op.Scan.Kind.REPEAT
                                || (scan.takes() && instance.frame[scan.cursor()] != null)));
    }

    /** Goes on with an instance that has begun its step, or that has another errand. */
    private int resume(Task task, boolean arrived) {
        Instance instance = task.instance();
        InstanceState state = instance.state;
        if (state instanceof InstanceState.Claimed) {
            return begin(instance, false);
        } else if (state instanceof InstanceState.Joined joined) {
            return Blocks.resume(joined, (Op.Join) instance.step.op(), instance);
        } else if (state instanceof Checking checking) {
            return check(task, checking);
        } else if (state instanceof Ended ended) {
            catches.end(task, ended);
            return LEFT;
        } else if (state instanceof Notice notice) {
            if (notice.kind() == Notice.Kind.ALERT) {
                guards.alertHere(notice.id());
            } else {
                parts.snapshots().release(notice.id());
            }
            return LEFT;
        }
        return leavesStage(task, arrived) ? LEFT : perform(task);
    }

    private int check(Task task, Checking checking) {
        Instance instance = task.instance();
        if (checking.next() != null && !cancellations.arrive(task, checking)) {
            return LEFT;
        }
        Checking answer = (Checking) instance.state;
        if (answer.purpose() != Checking.Purpose.YIELD && leavesStage(task, true)) {
            return LEFT;
        }
        Cancellations.noteAnswer(task, answer);
        return switch (answer.purpose()) {
            case WAKE -> waits.wakeAgain(task, answer.deadlineMillis());
            case YIELD -> requeue(instance);
            default -> perform(task);
        };
    }

    /** Takes a step that belongs to this stage. */
    private int perform(Task task) {
        Instance instance = task.instance();
        Op op = instance.step.op();
        if (op instanceof Op.Out out) {
            if (instance.target(out.place()).space().kind() instanceof Locality.Service) {
                return serviceCalls.step(task, out, out.place().name());
            }
        } else if (op instanceof Op.Await || op instanceof Op.Sleep || op instanceof Op.Select) {
            return waits.begin(task);
        } else if (op instanceof Op.Each each) {
            return forks.each(task, each);
        } else if (op instanceof Op.Fork fork) {
            return forks.fork(task, fork);
        } else if (op instanceof Op.Scan scan && scan.kind() == Op.Scan.Kind.EACH) {
            return forks.eachMatch(task, scan);
        } else if (op instanceof Op.Call call) {
            return call(task, call);
        } else if (op instanceof Op.Join join) {
            return blocks.open(task, join);
        } else if (op instanceof Op.Leave leave) {
            return blocks.leave(task, leave);
        }
        int next = actions.perform(task, instance.step);
        actions.takeStarted().forEach(child -> parts.worklist().spawn(task.child(child)));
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
        Parent wanted = instance.parent != null ? instance.parent : Triggers.wantedKey(instance, parts.budget());
        if (wanted != null && !parts.keys().acquire(instance, wanted, isOldest, parts.history()::hold)) {
            parts.budget().hold(instance.state.operands());
            return LEFT;
        }
        return head.next();
    }

    private boolean leavesStage(Task task, boolean arrived) {
        Instance instance = task.instance();
        Op op = instance.step.op();
        if (!(op instanceof Op.Located || op instanceof Op.Atomic)
                && (op instanceof Compute || instance.text.awaits(instance.step).isEmpty())) {
            return false;
        }
        StageRouter.Route route = setup.stage().route(instance);
        boolean journalled = arrived && instance.state instanceof InstanceState.Evaluated;
        if (route.way() == StageRouter.Way.HERE && (journalled || !route.journalsArguments())) {
            scheduler.arrive(instance);
            return false;
        }
        if (route.journalsArguments()) {
            instance.state = new InstanceState.Evaluated(actions.arguments(instance, (Op.Out) op));
        }
        scheduler.defer(task, route.way());
        return true;
    }

    private int call(Task task, Op.Call call) {
        Instance instance = task.instance();
        List<Value> arguments = instance.evaluate(call.arguments(), parts.budget());
        ProgramTexts.Callee callee = setup.texts().callee(call);
        if (callee.proc().entry() == Step.END) {
            return Step.END;
        } else if (instance.nesting().frames() > MAX_RETURNING_CALLS) {
            throw new Failure("calls that must return are nested deeper than the limit of 1,000");
        }
        TransactionBudget.checkBindings(arguments.toArray(Value[]::new));
        Catches.beforeCall(instance, callee.proc());
        instance.become(callee, arguments);
        if (++instance.calls >= CALLS_PER_TURN && !cuts.restsOnRead(instance, task.turn())) {
            return cancellations.allow(task, Checking.Purpose.YIELD, Due.NEVER) ? requeue(instance) : LEFT;
        }
        return cuts.endsPart(task) ? LEFT : instance.step.index();
    }

    private int requeue(Instance instance) {
        parts.outgoing().requeue(instance);
        return LEFT;
    }
}
