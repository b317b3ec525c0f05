package io.klaimflow.runtime.interpreter;

import io.klaimflow.lang.code.EvaluationContext;
import io.klaimflow.lang.code.Expression;
import io.klaimflow.lang.code.Handler;
import io.klaimflow.lang.code.Op;
import io.klaimflow.lang.code.Step;
import io.klaimflow.lang.value.Failure;
import io.klaimflow.lang.value.Json;
import io.klaimflow.lang.value.Value;
import io.klaimflow.runtime.event.Event;
import io.klaimflow.runtime.instance.Instance;
import io.klaimflow.runtime.model.Checking;
import io.klaimflow.runtime.model.Due;
import io.klaimflow.runtime.model.InstanceState;
import io.klaimflow.runtime.transaction.Search;
import io.klaimflow.runtime.transaction.StepFailure;
import io.klaimflow.runtime.transaction.TupleCache;
import io.klaimflow.runtime.transaction.WaitLine;
import java.math.BigDecimal;
import java.math.RoundingMode;
import java.util.ArrayList;
import java.util.List;
import java.util.function.IntSupplier;
import org.jspecify.annotations.Nullable;

/** {@code in}, {@code read}, {@code sleep} and {@code select}: each waits for some tuples and at most one timer. */
record Waits(Parts parts, Actions actions, Cancellations cancellations) {
    private static final BigDecimal LONGEST_WAIT_MILLIS = BigDecimal.valueOf(Long.MAX_VALUE / 2);

    /** Goes on if there is a match, and else pauses. */
    int begin(Task task) {
        Instance instance = task.instance();
        Step step = instance.step;
        List<Value> operands = new ArrayList<>();
        long patience = Due.NEVER;
        int timer = 0;
        List<Integer> branches = step.op() instanceof Op.Select select ? select.successors() : List.of(step.index());
        for (int i = 0; i < branches.size(); i++) {
            Step branch = instance.text.step(branches.get(i));
            try {
                long own = evaluate(instance, branch, operands);
                timer = own < patience ? i : timer;
                patience = Math.min(patience, own);
            } catch (Failure failure) {
                throw new StepFailure(failure, branch);
            }
        }
        if (step.op() instanceof Op.Select) {
            operands.add(Value.Num.of(timer));
        }
        int next = takeMatch(task, operands);
        if (next != Interpreter.LEFT) {
            return next;
        } else if (patience == 0 && step.op() instanceof Op.Await await) {
            parts.history().note(instance, Event.Kind.UNMATCHED);
            return await.otherwise();
        }
        if (cancellations.allow(task, Checking.Purpose.PAUSE, Due.NEVER)) {
            long deadlineMillis =
                    patience == Due.NEVER ? Due.NEVER : parts.budget().nowMillis() + patience;
            parts.history()
                    .note(
                            instance,
                            step,
                            Event.Kind.WAITING,
                            patience == Due.NEVER ? List.of() : List.of(Value.Num.of(deadlineMillis)));
            instance.state = new InstanceState.Waiting(operands);
            enter(instance, deadlineMillis);
        }
        return Interpreter.LEFT;
    }

    /** Adds the actual fields of the branch's template, and gives how long it waits at most. */
    private long evaluate(Instance instance, Step branch, List<Value> operands) {
        if (!(branch.op() instanceof Op.Await await)) {
            return millis(instance, ((Op.Sleep) branch.op()).millis(), parts.budget());
        }
        parts.faultHook().reach(instance.text, branch, instance.order);
        actions.target(instance, await);
        for (Expression actual : await.template().actuals()) {
            operands.add(actual.evaluate(instance.frame, parts.budget()));
        }
        return await.within() == null ? Due.NEVER : millis(instance, await.within(), parts.budget());
    }

    /** Gives the step after the first branch that has a match, or {@link Interpreter#LEFT}. */
    private int takeMatch(Task task, List<Value> operands) {
        Instance instance = task.instance();
        saveNames(instance);
        for (Instance.Awaited awaited : instance.awaited(operands)) {
            try {
                if (actions.take(task, awaited.step(), Search.of(awaited, instance, parts.budget()))) {
                    return awaited.op().next();
                }
            } catch (Failure failure) {
                throw new StepFailure(failure, awaited.step());
            }
        }
        return Interpreter.LEFT;
    }

    /** Goes on with a waiter that has no match, after its timer or an alert. */
    int wake(Task task, long deadlineMillis) {
        Instance instance = task.instance();
        if (!cancellations.allow(task, Checking.Purpose.WAKE, deadlineMillis)) {
            return Interpreter.LEFT;
        } else if (deadlineMillis > parts.budget().nowMillis()) {
            enter(instance, deadlineMillis);
            return Interpreter.LEFT;
        }
        Step branch = instance.step;
        if (branch.op() instanceof Op.Select select) {
            List<Value> operands = instance.state.operands();
            int timer = ((Value.Num) operands.get(operands.size() - 1)).value().intValue();
            branch = instance.text.step(select.successors().get(timer));
        }
        parts.history().note(instance, branch, Event.Kind.TIMER, List.of());
        return branch.op() instanceof Op.Await await ? await.otherwise() : ((Op.Sleep) branch.op()).next();
    }

    /** The same, after it has been to other databases. A match may have come meanwhile. */
    int wakeAgain(Task task, long deadlineMillis) {
        int next = takeMatch(task, task.instance().state.operands());
        return next == Interpreter.LEFT ? wake(task, deadlineMillis) : next;
    }

    /**
     * What a waiter does when it is served in one of its lines, or null if it has no use for what is there. Of the branches that
     * have a match, the first wins.
     */
    @Nullable
    IntSupplier choose(Instance instance, WaitLine line) {
        for (Instance.Awaited awaited : instance.awaited()) {
            Search search = Search.of(awaited, instance, parts.budget());
            try {
                TupleCache.Entry match = line.isFor(awaited) || !awaited.op().takes()
                        ? parts.workspace().first(search)
                        : parts.reservations().matchFor(instance, search);
                if (match != null) {
                    return () -> {
                        cancellations.refuseAfterFailure(instance);
                        saveNames(instance);
                        actions.take(instance, awaited.step(), awaited.target(), match);
                        return awaited.op().next();
                    };
                }
            } catch (Failure failure) {
                return () -> {
                    throw new StepFailure(failure, awaited.step());
                };
            }
        }
        return null;
    }

    /** Just before a match is bound, since a stored waiter does not keep the copies. */
    private static void saveNames(Instance instance) {
        if (instance.step.op() instanceof Op.Select select) {
            Handler.Saved.keep(select.saved(), instance.frame);
        }
    }

    private void enter(Instance instance, long deadlineMillis) {
        parts.waitQueues().enter(instance, deadlineMillis, instance.nesting().canceller());
    }

    static long millis(Instance instance, Expression duration, EvaluationContext ambient) {
        Value value = duration.evaluate(instance.frame, ambient);
        if (!(value instanceof Value.Num millis)) {
            throw new Failure("a duration is a number of milliseconds, not " + Json.excerpt(value));
        }
        BigDecimal bounded = millis.value().max(BigDecimal.ZERO).min(LONGEST_WAIT_MILLIS);
        return bounded.setScale(0, RoundingMode.CEILING).longValue();
    }
}
