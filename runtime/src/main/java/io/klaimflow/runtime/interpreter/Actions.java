package io.klaimflow.runtime.interpreter;

import io.klaimflow.lang.code.Compute;
import io.klaimflow.lang.code.EvaluationContext;
import io.klaimflow.lang.code.Handler;
import io.klaimflow.lang.code.Op;
import io.klaimflow.lang.code.Place;
import io.klaimflow.lang.code.Scope;
import io.klaimflow.lang.code.Step;
import io.klaimflow.lang.code.Template;
import io.klaimflow.lang.value.Failure;
import io.klaimflow.lang.value.Limits;
import io.klaimflow.lang.value.Pattern;
import io.klaimflow.lang.value.Value;
import io.klaimflow.runtime.instance.Instance;
import io.klaimflow.runtime.instance.SharedValues;
import io.klaimflow.runtime.model.InstanceState;
import io.klaimflow.runtime.model.Space;
import io.klaimflow.runtime.program.SpaceRef;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** What the steps that neither wait nor leave a process do. These may stand in {@code atomic}. */
final class Actions {
    /** A failure, and the line of the step that it came from. */
    static final class Failed extends RuntimeException {
        private static final long serialVersionUID = 1L;

        final Failure failure;
        final int line;

        Failed(Failure failure, Step step) {
            super(null, null, false, false);
            this.failure = failure;
            this.line = step.line();
        }
    }

    /** What the actions need of the rest of the machine. */
    record Parts(
            TransactionCache workspace,
            WaitQueues waitQueues,
            Prefetcher prefetcher,
            OutgoingInstances outgoing,
            TransactionBudget budget,
            TurnCounter turnCounter,
            FaultHook faultHook) {}

    private final StageSetup setup;
    private final EvaluationContext ambient;
    private final TransactionCache workspace;
    private final TransactionBudget budget;
    private final Parts parts;
    private final List<Instance> started = new ArrayList<>();
    private TransactionBudget.Mark blockBegan = new TransactionBudget.Mark(0, 0);

    Actions(StageSetup setup, Parts parts) {
        this.setup = setup;
        this.ambient = parts.budget();
        this.workspace = parts.workspace();
        this.budget = parts.budget();
        this.parts = parts;
    }

    /**
     * Takes the step, and gives the index of the next.
     *
     * @throws Failed and then the step has had no effect
     */
    int perform(Task task, Step step) {
        Instance instance = task.instance();
        Op op = step.op();
        try {
            if (op instanceof Compute compute) {
                return compute(instance, compute);
            } else if (op instanceof Op.Atomic atomic) {
                return atomic(task, step, atomic);
            } else if (op instanceof Op.Eval eval) {
                return eval(instance, eval);
            }
            parts.faultHook().reach(instance.text, step, instance.order);
            if (op instanceof Op.Out out) {
                return out(task, step, out);
            }
            return op instanceof Op.Probe probe ? probe(task, step, probe) : gather(task, step, (Op.Gather) op);
        } catch (Failure failure) {
            throw new Failed(failure, step);
        }
    }

    /** Hands over the instances that {@code eval} has started since the last call. */
    List<Instance> takeStarted() {
        List<Instance> taken = started.isEmpty() ? List.of() : List.copyOf(started);
        started.clear();
        return taken;
    }

    private int compute(Instance instance, Compute compute) {
        if (!(compute instanceof Compute.Let let)) {
            return compute.apply(instance.frame, ambient);
        }
        bindAll(instance, Map.of(let.slot(), let.value().evaluate(instance.frame, ambient)));
        return let.next();
    }

    /** Binds the slots, unless the instance would be too large then. */
    private static void bindAll(Instance instance, Map<Integer, Value> values) {
        for (Value value : values.values()) {
            if (SharedValues.isLarge(value)) {
                @Nullable Value[] frame = instance.frame.clone();
                values.forEach((slot, each) -> frame[slot] = each);
                TransactionBudget.checkBindings(frame);
                break;
            }
        }
        values.forEach((slot, value) -> instance.frame[slot] = value);
    }

    /** Binds a look-up's names to a match. */
    static void bind(Instance instance, Template template, List<Value> tuple) {
        for (int i = 0; i < tuple.size(); i++) {
            if (SharedValues.isLarge(tuple.get(i))) {
                bindAll(
                        instance,
                        template.formals().stream()
                                .collect(Collectors.toMap(Template.Formal::slot, formal -> tuple.get(formal.field()))));
                return;
            }
        }
        instance.bind(template, tuple);
    }

    List<Value> arguments(Instance instance, Op.Out out) {
        if (instance.state instanceof InstanceState.Evaluated evaluated) {
            return evaluated.operands();
        }
        List<Value> tuple = instance.evaluate(out.fields(), ambient);
        Limits.checkTuple(instance.target(out.place()).wrap(tuple));
        return tuple;
    }

    private int out(Task task, Step step, Op.Out out) {
        Instance instance = task.instance();
        SpaceRef target = target(instance, out);
        List<Value> tuple = target.wrap(arguments(instance, out));
        budget.holdPut(tuple);
        if (target.space().isUserTable()) {
            boolean isLast = out.next() == Step.END
                    && step.handler() == null
                    && instance.parent == null
                    && !workspace.isInAtomic();
            workspace.putRow(
                    target.space(),
                    tuple,
                    parts.turnCounter().count() - 1,
                    isLast ? cause -> parts.outgoing().deadLetter(instance, step.line(), cause, false, null) : null);
        } else {
            workspace.add(target.space(), tuple);
        }
        task.turn().noteOut(target.space());
        parts.waitQueues().offer(target.space(), tuple);
        return out.next();
    }

    private int probe(Task task, Step step, Op.Probe probe) {
        Instance instance = task.instance();
        SpaceRef target = target(instance, probe);
        return take(task, step, target, pattern(instance, probe, target)) ? probe.next() : probe.otherwise();
    }

    /** Finds the oldest match that the look-up may have, binds it, and takes it if the look-up takes. Says whether there was one. */
    boolean take(Task task, Step step, SpaceRef target, Pattern pattern) {
        Op.Lookup lookup = (Op.Lookup) step.op();
        Space space = target.space();
        List<Value> known = lookup.takes() ? null : workspace.knownRow(space, pattern);
        if (known != null) {
            task.turn().noteRead(space, step);
            if (pattern.matches(known)) {
                bind(task.instance(), lookup.template(), known);
            }
            return pattern.matches(known);
        }
        TupleCache.Matches matches = matches(task, step, space, pattern);
        TupleCache.Entry match = lookup instanceof Op.Await && lookup.takes()
                ? parts.waitQueues().matchFor(task.instance(), space, pattern, matches)
                : matches.first();
        if (match != null) {
            bind(task.instance(), lookup.template(), target.unwrap(match.tuple()));
            if (lookup.takes()) {
                workspace.take(space, match);
            }
        }
        return match != null;
    }

    private int gather(Task task, Step step, Op.Gather gather) {
        Instance instance = task.instance();
        SpaceRef target = target(instance, gather);
        List<TupleCache.Entry> all = new ArrayList<>();
        long[] bytes = {0};
        matches(task, step, target.space(), pattern(instance, gather, target)).visit(match -> {
            budget.checkGathered(bytes[0]);
            budget.step();
            bytes[0] += TransactionBudget.ENTRY_BYTES;
            match.tuple().forEach(field -> bytes[0] += Value.footprint(field));
            return all.add(match);
        });
        Map<Integer, Value> columns = new HashMap<>();
        for (Template.Formal formal : gather.template().formals()) {
            columns.put(
                    formal.slot(),
                    Value.Seq.of(all.stream()
                            .map(match -> target.unwrap(match.tuple()).get(formal.field()))
                            .toList()));
        }
        bindAll(instance, columns);
        if (gather.takes()) {
            all.forEach(match -> workspace.take(target.space(), match));
        }
        return gather.next();
    }

    private int eval(Instance instance, Op.Eval eval) {
        SpaceRef self = instance.target(eval.place());
        if (eval.body() != Step.END) {
            Instance child = instance.child();
            child.moveTo(eval.body());
            child.parent = null;
            child.frame[Scope.SELF_SLOT] = new Value.Str(self.name());
            budget.hold(child);
            started.add(child);
            workspace.onUndo(() -> started.remove(started.size() - 1));
        }
        return eval.next();
    }

    private int atomic(Task task, Step head, Op.Atomic block) {
        Instance instance = task.instance();
        @Nullable Value[] before = instance.frame.clone();
        boolean outermost = !workspace.isInAtomic();
        blockBegan = outermost ? budget.mark() : blockBegan;
        try {
            return workspace.atomically(() -> {
                int next = block.body();
                while (next > head.index() && next <= block.last()) {
                    budget.step();
                    budget.check(blockBegan, "this atomic block");
                    next = performOrCatch(task, instance.text.step(next));
                }
                return next;
            });
        } catch (Failed | TransactionBudget.OverLimit failed) {
            instance.frame = before;
            throw outermost && failed instanceof TransactionBudget.OverLimit limit ? limit.failure() : failed;
        }
    }

    private int performOrCatch(Task task, Step step) {
        try {
            return perform(task, step);
        } catch (Failed failed) {
            Handler handler = step.handler();
            if (handler == null) {
                throw failed;
            }
            handler.enter(task.instance().frame, failed.failure.error(failed.line));
            return handler.next();
        }
    }

    private TupleCache.Matches matches(Task task, Step step, Space space, Pattern pattern) {
        task.turn().noteRead(space, step);
        TupleCache.Matches matches = workspace.matches(space, pattern);
        if (matches.isUnread()) {
            parts.prefetcher().missed(task.instance(), step);
        }
        return matches;
    }

    Pattern pattern(Instance instance, Op.Lookup lookup, SpaceRef target) {
        Template template = lookup.template();
        return target.wrap(new Pattern(template.shape(), instance.evaluate(template.actuals(), ambient)));
    }

    private SpaceRef target(Instance instance, Op.Located action) {
        SpaceRef target = instance.target(action.place());
        // Named places were checked when the plan was made.
        if (action.place() instanceof Place.Variable variable && !setup.stage().holds(target.space())) {
            throw new Failure(
                    variable.name() + " names a space in another database than the rest of this atomic block");
        }
        return target;
    }
}
