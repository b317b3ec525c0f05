package io.klaimflow.runtime.machine;

import io.klaimflow.lang.code.Ambient;
import io.klaimflow.lang.code.Handler;
import io.klaimflow.lang.code.Locality;
import io.klaimflow.lang.code.Op;
import io.klaimflow.lang.code.Place;
import io.klaimflow.lang.code.Scope;
import io.klaimflow.lang.code.Step;
import io.klaimflow.lang.code.Template;
import io.klaimflow.lang.value.Failure;
import io.klaimflow.lang.value.Limits;
import io.klaimflow.lang.value.Pattern;
import io.klaimflow.lang.value.Value;
import io.klaimflow.runtime.store.Space;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** What the steps that neither wait nor leave a process do, one instance at a time. These may stand in {@code atomic}. */
final class Actions {
    private static final long MAX_GATHERED_BYTES = 64L << 20;
    private static final int BYTES_PER_MATCH = 16;

    /** A failure, and the line of the step that it came from. */
    static final class Failed extends RuntimeException {
        private static final long serialVersionUID = 1L;

        final String reason;
        final int line;

        Failed(Failure failure, Step step) {
            super(null, null, false, false);
            this.reason = failure.reason();
            this.line = step.line();
        }
    }

    private final Setting setting;
    private final Ambient ambient;
    private final Workspace workspace;
    private final WaitingRoom waitingRoom;
    private final Budget budget;
    private final Tripwire tripwire;
    private final List<Instance> started = new ArrayList<>();
    private final List<Runnable> undo = new ArrayList<>();
    private int atomicDepth;

    Actions(Setting setting, Workspace workspace, WaitingRoom waitingRoom, Budget budget, Tripwire tripwire) {
        this.budget = budget;
        this.setting = setting;
        this.ambient = setting.ambient();
        this.workspace = workspace;
        this.waitingRoom = waitingRoom;
        this.tripwire = tripwire;
    }

    /**
     * Takes the step, and gives the index of the next.
     *
     * @throws Failed and then the step has had no effect
     */
    int perform(Instance instance, Step step) {
        Op op = step.op();
        budget.step();
        try {
            if (op instanceof Op.Compute compute) {
                long before = instance.weight();
                int next = compute.transition().apply(instance.frame, ambient);
                budget.hold(Math.max(0, instance.weight() - before));
                return next;
            } else if (op instanceof Op.Atomic atomic) {
                return putsRows(instance.text, step)
                        ? workspace.allOrNothing(() -> atomic(instance, step, atomic))
                        : atomic(instance, step, atomic);
            } else if (op instanceof Op.Eval eval) {
                return eval(instance, eval);
            }
            tripwire.reach(instance.text, step, instance.order);
            if (op instanceof Op.Out out) {
                return out(instance, out);
            }
            return op instanceof Op.Probe probe ? probe(instance, probe) : gather(instance, (Op.Gather) op);
        } catch (Failure failure) {
            throw new Failed(failure, step);
        }
    }

    /** Hands over the instances that {@code eval} has started since the last call. */
    void drainStarted(Consumer<Instance> consumer) {
        if (!started.isEmpty()) {
            started.forEach(consumer);
            started.clear();
        }
    }

    /**
     * Reads ahead for the look-ups that a group is about to make. In an {@code atomic} block that is a guess from the bindings
     * at its start; a wrong one costs only time.
     */
    void prefetch(List<Instance> group) {
        Instance first = group.get(0);
        if (putsRows(first.text, first.step)) {
            // What was read would be forgotten after the first instance.
            return;
        }
        for (Op.Located action : first.text.actions(first.step)) {
            if (action instanceof Op.Lookup lookup) {
                group.forEach(instance -> expect(instance, lookup));
            }
        }
        workspace.prefetch();
    }

    private static boolean putsRows(Text text, Step step) {
        return text.hasUserTables()
                && text.actions(step).stream()
                        .anyMatch(action -> action instanceof Op.Out
                                && text.named(action, Locality.Table.class).isPresent());
    }

    /** Puts tuples into a user's table, and gives the cause of each refusal by the tuple's index. */
    Map<Integer, String> putRows(Space table, List<List<Value>> tuples) {
        Map<Integer, String> refused = workspace.put(table, tuples);
        tuples.forEach(tuple -> waitingRoom.offer(table, tuple));
        return refused;
    }

    private void expect(Instance instance, Op.Lookup lookup) {
        for (int slot : lookup.template().reads()) {
            if (instance.frame[slot] == null) {
                return;
            }
        }
        try {
            matches(instance, lookup, target(instance, lookup)).expect(lookup.takes());
        } catch (Failure failure) {
            // The step itself reports it, if the instance gets there.
        }
    }

    List<Value> arguments(Instance instance, Op.Out out) {
        List<Value> tuple = instance.carried != null ? instance.carried : instance.evaluate(out.fields(), ambient);
        Limits.checkTuple(instance.target(out.place()).wrap(tuple));
        return tuple;
    }

    private int out(Instance instance, Op.Out out) {
        Target target = target(instance, out);
        List<Value> tuple = target.wrap(arguments(instance, out));
        if (target.space().isUserTable()) {
            String refusal = putRows(target.space(), List.of(tuple)).get(0);
            if (refusal != null) {
                throw new Failure(refusal);
            }
            return out.next();
        }
        SpaceCache.Entry entry = workspace.of(target.space()).add(tuple);
        if (atomicDepth > 0) {
            undo.add(() -> entry.gone = true);
        }
        waitingRoom.offer(target.space(), tuple);
        return out.next();
    }

    private int probe(Instance instance, Op.Probe probe) {
        Target target = target(instance, probe);
        SpaceCache.Entry match = matches(instance, probe, target).first();
        if (match == null) {
            return probe.otherwise();
        }
        if (probe.takes()) {
            take(target, match);
        }
        instance.bind(probe.template(), target.unwrap(match.tuple));
        return probe.next();
    }

    private int gather(Instance instance, Op.Gather gather) {
        Target target = target(instance, gather);
        List<SpaceCache.Entry> all = new ArrayList<>();
        long[] bytes = {0};
        matches(instance, gather, target).forEach(match -> {
            bytes[0] += Budget.weigh(match.tuple) + BYTES_PER_MATCH;
            if (bytes[0] > MAX_GATHERED_BYTES) {
                throw new Failure("the matches are over the limit of 64 MiB for one inall or readall");
            }
            all.add(match);
        });
        budget.hold(bytes[0]);
        Map<Integer, Value> columns = new HashMap<>();
        for (Template.Formal formal : gather.template().formals()) {
            columns.put(
                    formal.slot(),
                    Value.Seq.of(all.stream()
                            .map(match -> target.unwrap(match.tuple).get(formal.field()))
                            .toList()));
        }
        columns.forEach((slot, column) -> instance.frame[slot] = column);
        if (gather.takes()) {
            all.forEach(match -> take(target, match));
        }
        return gather.next();
    }

    private int eval(Instance instance, Op.Eval eval) {
        Target self = instance.target(eval.place());
        if (eval.body() != Step.END) {
            Instance child = instance.copy();
            child.moveTo(eval.body());
            child.frame[Scope.SELF_SLOT] = Objects.requireNonNullElseGet(
                    self.prefix(), () -> new Value.Str(self.space().name()));
            started.add(child);
            if (atomicDepth > 0) {
                undo.add(() -> started.remove(started.size() - 1));
            }
        }
        return eval.next();
    }

    private int atomic(Instance instance, Step head, Op.Atomic block) {
        @Nullable Value[] before = instance.frame.clone();
        int mark = undo.size();
        atomicDepth++;
        try {
            int next = block.body();
            while (next > head.index() && next <= block.last()) {
                next = performOrCatch(instance, instance.text.step(next));
            }
            return next;
        } catch (Failed failed) {
            instance.frame = before;
            while (undo.size() > mark) {
                undo.remove(undo.size() - 1).run();
            }
            throw failed;
        } finally {
            if (--atomicDepth == 0) {
                undo.clear();
            }
        }
    }

    private int performOrCatch(Instance instance, Step step) {
        try {
            return perform(instance, step);
        } catch (Failed failed) {
            Handler handler = step.handler();
            if (handler == null) {
                throw failed;
            }
            handler.enter(instance.frame, failed.reason, failed.line);
            return handler.next();
        }
    }

    private void take(Target target, SpaceCache.Entry match) {
        match.gone = true;
        if (atomicDepth > 0) {
            undo.add(() -> workspace.of(target.space()).putBack(match));
        }
    }

    private SpaceCache.Matches matches(Instance instance, Op.Lookup lookup, Target target) {
        Template template = lookup.template();
        Pattern pattern = new Pattern(template.shape(), instance.evaluate(template.actuals(), ambient));
        return workspace.of(target.space()).matches(target.wrap(pattern));
    }

    private Target target(Instance instance, Op.Located action) {
        Target target = instance.target(action.place());
        // Named places were checked when the plan was made.
        if (action.place() instanceof Place.Variable variable
                && !setting.territory().holds(target.space())) {
            throw new Failure(
                    variable.name() + " names a space in another database than the rest of this atomic block");
        }
        return target;
    }
}
