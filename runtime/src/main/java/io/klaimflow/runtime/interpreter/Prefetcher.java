package io.klaimflow.runtime.interpreter;

import io.klaimflow.lang.code.Compute;
import io.klaimflow.lang.code.Expression;
import io.klaimflow.lang.code.Op;
import io.klaimflow.lang.code.RoundLimit;
import io.klaimflow.lang.code.Step;
import io.klaimflow.lang.value.Failure;
import io.klaimflow.lang.value.Pattern;
import io.klaimflow.lang.value.Value;
import io.klaimflow.runtime.instance.Instance;
import io.klaimflow.runtime.model.Ended;
import io.klaimflow.runtime.model.InstanceState;
import io.klaimflow.runtime.program.ProgramTexts;
import io.klaimflow.runtime.program.SpaceRef;
import io.klaimflow.runtime.transaction.StageSetup;
import io.klaimflow.runtime.transaction.TransactionCache;
import io.klaimflow.runtime.transaction.TupleCache;
import io.klaimflow.runtime.transaction.WaitQueues;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.IdentityHashMap;
import java.util.Iterator;
import java.util.List;
import java.util.function.BiFunction;
import java.util.stream.Stream;

/**
 * Turns one instance's look-up into one query for the whole batch. When a look-up finds nothing in the cache, this runs copies of
 * the coming instances without any effect, notes what they will look for, and reads all that. A wrong guess costs only time.
 */
final class Prefetcher {
    private static final int MAX_STEPS = 400_000;
    private static final int MAX_KEYS = 20_000;
    private static final int MAX_MILLIS = 300;
    private static final int STEPS_PER_LOOK_AT_CLOCK = 64;
    private static final int MAX_CALLS = 100;

    /** What is worth knowing of a step beforehand: the slots that it reads, and whether a look-up can still come. */
    @SuppressWarnings("ArrayRecordComponent") // Never compared.
    private record StepSummary(int[] reads, int[] binds, List<Integer> successors, boolean varies, boolean looksUp) {}

    private final StageSetup setup;
    private final TransactionCache workspace;
    private final WaitQueues waitQueues;
    private final Worklist worklist;
    private final BiFunction<Instance, Op.Scan, Stream<List<Value>>> upcomingMatches;
    private final IdentityHashMap<Step, StepSummary> summaries = new IdentityHashMap<>();
    private final Deque<Instance> open = new ArrayDeque<>();
    private Iterable<Instance> upcoming = List.of();
    private int missesToSkip;
    private int nextSkip = 1;
    private int steps;
    private int keys;
    private long deadlineMillis;

    Prefetcher(
            StageSetup setup,
            TransactionCache workspace,
            WaitQueues waitQueues,
            Worklist worklist,
            BiFunction<Instance, Op.Scan, Stream<List<Value>>> upcomingMatches) {
        this.upcomingMatches = upcomingMatches;
        this.setup = setup;
        this.workspace = workspace;
        this.waitQueues = waitQueues;
        this.worklist = worklist;
    }

    /** Names the instances that will probably start once the worklist is empty. */
    void expect(Iterable<Instance> instances) {
        upcoming = instances;
    }

    /** The instance is about to look for something that has not been read. */
    void missed(Instance instance, Step step) {
        if (missesToSkip-- > 0) {
            return;
        }
        steps = 0;
        keys = 0;
        deadlineMillis = setup.ambient().elapsedMillis() + MAX_MILLIS;
        Instance first = instance.child();
        first.step = instance.step.op() instanceof Op.Select ? instance.step : step;
        follow(first);
        for (Iterator<Task> tasks = worklist.iterator(); tasks.hasNext() && hasRoom(); ) {
            Task task = tasks.next();
            if (task.origin() != Task.Origin.PASSING) {
                follow(task.instance().copy());
            }
        }
        for (Iterator<Instance> rest = upcoming.iterator(); rest.hasNext() && hasRoom(); ) {
            follow(rest.next().copy());
        }
        workspace.prefetch();
        waitQueues.prefetch();
        // A walk that finds little for its length is not worth repeating at once.
        boolean paid = keys > 1 && steps < 1000L * keys;
        missesToSkip = paid ? 0 : nextSkip;
        nextSkip = paid ? 1 : 2 * nextSkip;
    }

    private boolean hasRoom() {
        return steps < MAX_STEPS && keys < MAX_KEYS;
    }

    private void follow(Instance first) {
        first.calls = 0;
        for (Instance instance = first; instance != null; instance = open.poll()) {
            try {
                while (hasRoom() && step(instance)) {
                    if (++steps % STEPS_PER_LOOK_AT_CLOCK == 0
                            && setup.ambient().elapsedMillis() > deadlineMillis) {
                        steps = MAX_STEPS;
                    }
                }
            } catch (Failure failure) {
                // The step itself reports it, if the instance gets there.
            }
        }
    }

    /** Takes a step, and says whether to go on. A slot whose value cannot be foreseen is left empty. */
    private boolean step(Instance instance) {
        Op op = instance.step.op();
        StepSummary summary = summaries.computeIfAbsent(instance.step, this::summary);
        if (!summary.looksUp() || instance.state instanceof Ended || !instance.state.isInstance()) {
            return false;
        } else if (op instanceof Op.Join join) {
            return join(instance, join);
        } else if (op instanceof Op.Scan loop) {
            return loop(instance, loop, summary);
        }
        if (instance.state instanceof InstanceState.Claimed claimed) {
            instance.bind(((Op.Await) op).template(), claimed.operands());
            return moveTo(instance, ((Op.Await) op).next());
        }
        if (op instanceof Op.Sleep sleep) {
            // Only a sleeper that is about to wake has a look-up in its turn.
            return instance.state instanceof InstanceState.Waiting && moveTo(instance, sleep.next());
        }
        boolean known = !summary.varies();
        for (int slot : summary.reads()) {
            known &= instance.frame[slot] != null;
        }
        if (op instanceof Op.Lookup lookup) {
            return moveTo(instance, known ? lookUp(instance, lookup, summary) : forget(instance, summary));
        } else if (op instanceof Op.Each each) {
            return known && each(instance, each);
        } else if (op instanceof Op.Call call) {
            return call(instance, call, known);
        } else if (op instanceof Op.Fork || op instanceof Op.Eval || op instanceof Op.Select) {
            summary.successors().stream().filter(next -> next != Step.END).forEach(next -> {
                Instance child = instance.child();
                child.moveTo(next);
                open.add(child);
            });
            return false;
        } else if (op instanceof Compute compute && known && !(op instanceof Compute.NewSpace)) {
            return moveTo(instance, compute.apply(instance.frame, new RoundLimit(setup.ambient())));
        }
        int next = forget(instance, summary);
        return moveTo(instance, op instanceof Compute.For loop ? loop.after() : next);
    }

    private int lookUp(Instance instance, Op.Lookup lookup, StepSummary summary) {
        SpaceRef target = instance.target(lookup.place());
        if (!target.space().isStored() || !setup.stage().holds(target.space())) {
            return Step.END;
        }
        Pattern pattern = target.wrap(new Pattern(
                lookup.template().shape(),
                instance.evaluate(lookup.template().actuals(), new RoundLimit(setup.ambient()))));
        TupleCache.Matches matches = workspace.cache(target.space()).matches(pattern);
        if (matches.isUnread()) {
            keys += matches.expect(lookup.takes()) ? 1 : 0;
            if (lookup instanceof Op.Await && lookup.takes()) {
                waitQueues.expect(target.space(), pattern);
            }
            return forget(instance, summary);
        } else if (lookup instanceof Op.Gather || lookup.template().where() != null) {
            return forget(instance, summary);
        }
        TupleCache.Entry match = matches.firstKnown();
        if (match == null) {
            return summary.successors().get(1);
        }
        instance.bind(lookup.template(), target.unwrap(match.tuple()));
        return summary.successors().get(0);
    }

    /** What follows the block is guessed from here, since the copy of a child ends with the block. */
    private boolean join(Instance instance, Op.Join join) {
        boolean isOver = instance.state instanceof InstanceState.Joined;
        int until = isOver || join.guard() == null ? Step.END : join.guard().until();
        boolean goesOnByItself =
                join.guard() != null && join.guard().parentSlot().isPresent();
        for (int next : List.of(until, goesOnByItself ? Step.END : join.next())) {
            Instance other = instance.child();
            if (moveTo(other, next)) {
                open.add(other);
            }
        }
        return !isOver && moveTo(instance, join.body());
    }

    /** The rounds are guessed once, so the copies lose the cursor. */
    private boolean loop(Instance instance, Op.Scan loop, StepSummary summary) {
        List<List<Value>> matches = loop.takes() || loop.kind() == Op.Scan.Kind.FOR
                ? List.of()
                : upcomingMatches.apply(instance, loop).toList();
        instance.frame[loop.cursor()] = null;
        for (List<Value> match : matches) {
            Instance round = instance.child();
            round.bind(loop.template(), match);
            if (moveTo(round, loop.body())) {
                open.add(round);
            }
        }
        forget(instance, summary);
        return loop.kind() != Op.Scan.Kind.REPEAT && moveTo(instance, loop.after());
    }

    private boolean each(Instance instance, Op.Each each) {
        int started = instance.state instanceof InstanceState.Forking forking ? forking.started() : 0;
        Value list = instance.state instanceof InstanceState.Forking
                ? instance.frame[each.items()]
                : each.list().evaluate(instance.frame, new RoundLimit(setup.ambient()));
        if (!(list instanceof Value.Seq seq) || started >= seq.items().size()) {
            return false;
        }
        if (started + 1 < seq.items().size()) {
            Instance rest = instance.child();
            rest.frame[each.items()] = list;
            rest.state = new InstanceState.Forking(started + 1);
            open.push(rest);
        }
        instance.frame[each.slot()] = seq.items().get(started);
        return moveTo(instance, each.next());
    }

    private boolean call(Instance instance, Op.Call call, boolean known) {
        ProgramTexts.Callee callee = setup.texts().callee(call);
        if (callee.proc().entry() == Step.END) {
            return false;
        }
        instance.become(
                callee, known ? instance.evaluate(call.arguments(), new RoundLimit(setup.ambient())) : List.of());
        return ++instance.calls < MAX_CALLS;
    }

    /** Passes the step without knowing what it binds, and gives the next. */
    private static int forget(Instance instance, StepSummary summary) {
        for (int slot : summary.binds()) {
            instance.frame[slot] = null;
        }
        return summary.successors().get(0);
    }

    private static boolean moveTo(Instance instance, int next) {
        if (next != Step.END) {
            instance.moveTo(next);
        }
        return next != Step.END;
    }

    private StepSummary summary(Step step) {
        Op op = step.op();
        List<Expression> expressions =
                op instanceof Op.Lookup lookup ? lookup.template().actuals() : op.expressions();
        return new StepSummary(
                expressions.stream().flatMapToInt(Expression::reads).toArray(),
                op.binds().toArray(),
                op.successors(),
                expressions.stream().anyMatch(Expression::varies),
                op instanceof Op.Sleep
                        || op instanceof Op.Join
                        || setup.stage().reach().visit(step, InstanceState.Ready.INSTANCE).uses().stream()
                                .anyMatch(use -> use.access().kind().looks()));
    }
}
