package io.klaimflow.runtime.interpreter;

import io.klaimflow.lang.code.Compute;
import io.klaimflow.lang.code.EvaluationContext;
import io.klaimflow.lang.code.Handler;
import io.klaimflow.lang.code.Op;
import io.klaimflow.lang.code.Place;
import io.klaimflow.lang.code.Region;
import io.klaimflow.lang.code.Scope;
import io.klaimflow.lang.code.Step;
import io.klaimflow.lang.code.Template;
import io.klaimflow.lang.value.Failure;
import io.klaimflow.lang.value.Limits;
import io.klaimflow.lang.value.Pattern;
import io.klaimflow.lang.value.Shape;
import io.klaimflow.lang.value.Value;
import io.klaimflow.runtime.event.Event;
import io.klaimflow.runtime.event.EventLog;
import io.klaimflow.runtime.instance.Instance;
import io.klaimflow.runtime.instance.SharedValues;
import io.klaimflow.runtime.model.InstanceState;
import io.klaimflow.runtime.model.Space;
import io.klaimflow.runtime.program.SpaceRef;
import io.klaimflow.runtime.store.Spaces;
import io.klaimflow.runtime.transaction.Search;
import io.klaimflow.runtime.transaction.StageSetup;
import io.klaimflow.runtime.transaction.StepFailure;
import io.klaimflow.runtime.transaction.TransactionBudget;
import io.klaimflow.runtime.transaction.TransactionCache;
import io.klaimflow.runtime.transaction.TupleCache;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** What the steps that neither wait nor leave a process do. These may stand in {@code atomic}. */
final class Actions {

    private static final List<Value> HOLDS = List.of(Value.Bool.of(true));
    private static final List<Value> FAILS = List.of(Value.Bool.of(false));

    private final StageSetup setup;
    private final EvaluationContext ambient;
    private final TransactionCache workspace;
    private final TransactionBudget budget;
    private final Parts parts;
    private final MatchLoops loops;
    private final List<Instance> started = new ArrayList<>();
    private TransactionBudget.Mark blockBegan = new TransactionBudget.Mark(0, 0);

    Actions(Parts parts, MatchLoops loops) {
        this.setup = parts.setup();
        this.loops = loops;
        this.ambient = parts.budget();
        this.workspace = parts.workspace();
        this.budget = parts.budget();
        this.parts = parts;
    }

    /**
     * Takes the step, and gives the index of the next.
     *
     * @throws StepFailure and then the step has had no effect
     */
    int perform(Task task, Step step) {
        Instance instance = task.instance();
        Op op = step.op();
        try {
            if (op instanceof Compute compute) {
                return compute(instance, step, compute);
            } else if (op instanceof Op.Atomic atomic) {
                return atomic(task, step, atomic);
            } else if (op instanceof Op.Eval eval) {
                return eval(instance, step, eval);
            }
            parts.faultHook().reach(instance.text, step, instance.order);
            if (op instanceof Op.Out out) {
                return out(task, step, out);
            } else if (op instanceof Op.Update update) {
                return update(task, step, update);
            } else if (op instanceof Op.Scan scan) {
                return loops.step(task, step, scan, target(instance, scan));
            }
            return op instanceof Op.Probe probe ? probe(task, step, probe) : gather(task, step, (Op.Gather) op);
        } catch (Failure failure) {
            // The condition of a later round stands at the loop's beginning.
            Region loop = op instanceof Op.Scan scan && scan.kind() == Op.Scan.Kind.REPEAT ? step.region() : null;
            throw new StepFailure(failure, loop == null ? step : instance.text.step(loop.owner()));
        }
    }

    /** Hands over the instances that {@code eval} has started since the last call. */
    List<Instance> takeStarted() {
        List<Instance> taken = started.isEmpty() ? List.of() : List.copyOf(started);
        started.clear();
        return taken;
    }

    private int compute(Instance instance, Step step, Compute compute) {
        if (compute instanceof Compute.Branch branch) {
            boolean holds = branch.holds(instance.frame, ambient);
            parts.history().note(instance, step, Event.Kind.BRANCH, holds ? HOLDS : FAILS);
            return holds ? branch.then() : branch.otherwise();
        }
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
        List<Value> fields = arguments(instance, out);
        List<Value> tuple = target.wrap(fields);
        budget.holdPut(tuple);
        Event put = parts.history().note(instance, step, Event.Kind.PUT, fields);
        if (target.space().isUserTable()) {
            boolean isLast = out.next() == Step.END
                    && step.handler() == null
                    && instance.parent == null
                    && !workspace.isInAtomic();
            try {
                workspace.putRow(
                        target.space(),
                        tuple,
                        parts.turnCounter().count() - 1,
                        !isLast
                                ? null
                                : cause -> {
                                    retract(instance, put);
                                    parts.outgoing().deadLetter(instance, step.line(), cause, false, null);
                                });
            } catch (Failure refused) {
                retract(instance, put);
                throw refused;
            }
        } else {
            workspace.add(target.space(), tuple);
        }
        task.turn().noteOut(target.space());
        parts.waitQueues().offer(target.space(), tuple);
        return out.next();
    }

    private static void retract(Instance instance, @Nullable Event put) {
        if (instance.log != null && put != null) {
            instance.log.retract(put);
        }
    }

    /** The row is locked once it is found, so the write cannot insert. */
    private int update(Task task, Step step, Op.Update update) {
        Instance instance = task.instance();
        SpaceRef target = target(instance, update);
        List<Value> row = instance.evaluate(update.fields(), ambient);
        Limits.checkTuple(row);
        Shape shape = update.template().shape();
        if (!takeOrMiss(task, step, search(instance, update, target, Objects.requireNonNull(shape.keyOf(row))))) {
            return update.otherwise();
        }
        budget.holdPut(row);
        workspace.putRow(target.space(), row, parts.turnCounter().count() - 1, null);
        parts.history().note(instance, step, Event.Kind.PUT, row);
        task.turn().noteOut(target.space());
        parts.waitQueues().offer(target.space(), row);
        return update.next();
    }

    private int probe(Task task, Step step, Op.Probe probe) {
        return takeOrMiss(task, step, search(task.instance(), probe)) ? probe.next() : probe.otherwise();
    }

    private boolean takeOrMiss(Task task, Step step, Search search) {
        boolean isFound = take(task, step, search);
        if (!isFound) {
            parts.history().note(task.instance(), step, Event.Kind.UNMATCHED, List.of());
        }
        return isFound;
    }

    /** Finds the oldest match that the look-up may have, binds it, and takes it if the look-up takes. Says whether there was one. */
    boolean take(Task task, Step step, Search search) {
        Op.Lookup lookup = (Op.Lookup) step.op();
        Space space = search.space();
        List<Value> known = lookup.takes() ? null : workspace.knownRow(space, search.pattern);
        if (known != null) {
            task.turn().noteRead(space, step);
            boolean isMatch = search.pattern.matches(known) && search.accepts(new Spaces.Row(0, known));
            if (isMatch) {
                bind(task.instance(), lookup.template(), known);
                parts.history().note(task.instance(), step, Event.Kind.MATCHED, known);
            }
            return isMatch;
        }
        prepare(task, step, search);
        TupleCache.Entry match = lookup instanceof Op.Await && lookup.takes()
                ? parts.reservations().matchFor(task.instance(), search)
                : workspace.first(search);
        if (match != null) {
            take(task.instance(), step, search.target, match);
        }
        return match != null;
    }

    void take(Instance instance, Step step, SpaceRef target, TupleCache.Entry match) {
        Op.Lookup lookup = (Op.Lookup) step.op();
        List<Value> tuple = target.unwrap(match.tuple());
        bind(instance, lookup.template(), tuple);
        parts.history().note(instance, step, Event.Kind.MATCHED, tuple);
        if (lookup.takes()) {
            workspace.take(target.space(), match);
        }
    }

    private int gather(Task task, Step step, Op.Gather gather) {
        Instance instance = task.instance();
        Search search = search(instance, gather);
        SpaceRef target = search.target;
        List<TupleCache.Entry> all = new ArrayList<>();
        long[] bytes = {0};
        prepare(task, step, search);
        workspace.all(search, match -> {
            budget.checkGathered(bytes[0]);
            budget.step();
            bytes[0] += TransactionBudget.ENTRY_BYTES;
            match.tuple().forEach(field -> bytes[0] += Value.footprint(field));
            all.add(match);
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
        parts.history().note(instance, step, Event.Kind.GATHERED, List.of(Value.Num.of(all.size())));
        if (gather.takes()) {
            all.forEach(match -> workspace.take(target.space(), match));
        }
        return gather.next();
    }

    private int eval(Instance instance, Step step, Op.Eval eval) {
        SpaceRef self = instance.target(eval.place());
        if (eval.body() != Step.END) {
            Instance child = instance.child();
            child.moveTo(eval.body());
            child.parent = null;
            child.frame[Scope.SELF_SLOT] = new Value.Str(self.name());
            parts.history().note(instance, step, Event.Kind.CHILD, List.of(new Value.Str(self.name())));
            budget.hold(child);
            started.add(child);
            workspace.onUndo(() -> started.remove(started.size() - 1));
        }
        return eval.next();
    }

    private int atomic(Task task, Step head, Op.Atomic block) {
        Instance instance = task.instance();
        @Nullable Value[] before = instance.frame.clone();
        EventLog log = instance.log;
        EventLog.Entry recorded = log == null ? null : log.mark();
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
        } catch (StepFailure | TransactionBudget.OverLimit failed) {
            instance.frame = before;
            if (log != null) {
                log.undoTo(recorded);
            }
            throw outermost && failed instanceof TransactionBudget.OverLimit limit ? limit.failure() : failed;
        }
    }

    private int performOrCatch(Task task, Step step) {
        try {
            return perform(task, step);
        } catch (StepFailure failed) {
            Handler handler = step.handler();
            if (handler == null) {
                throw failed;
            }
            if (step.op() instanceof Op.Scan scan) {
                loops.release(task.instance(), scan);
            }
            parts.history().note(task.instance(), step, Event.Kind.ERROR, failed.lineAndReason());
            handler.enter(task.instance().frame, failed.failure.error(failed.line));
            return handler.next();
        }
    }

    private void prepare(Task task, Step step, Search search) {
        task.turn().noteRead(search.space(), step);
        if (!workspace.scansTable(search)
                && workspace.matches(search.space(), search.pattern).isUnread()) {
            parts.prefetcher().missed(task.instance(), step);
        }
    }

    private Search search(Instance instance, Op.Lookup lookup) {
        return search(
                instance,
                lookup,
                target(instance, lookup),
                instance.evaluate(lookup.template().actuals(), ambient));
    }

    private Search search(Instance instance, Op.Lookup lookup, SpaceRef target, List<Value> key) {
        Template template = lookup.template();
        return new Search(
                target,
                target.wrap(new Pattern(template.shape(), key)),
                template,
                instance.frame,
                budget,
                template.where() == null ? 0 : ambient.nowMillis());
    }

    SpaceRef target(Instance instance, Op.Located action) {
        SpaceRef target = instance.target(action.place());
        // Named places were checked when the plan was made.
        if (action.place() instanceof Place.Variable variable && !setup.stage().holds(target.space())) {
            throw new Failure(variable.name() + " names a space in another database than the rest of this "
                    + (instance.step.op() instanceof Op.Select ? "select" : "atomic block"));
        }
        return target;
    }
}
