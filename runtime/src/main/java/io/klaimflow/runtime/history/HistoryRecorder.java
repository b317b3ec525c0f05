package io.klaimflow.runtime.history;

import io.klaimflow.lang.code.Step;
import io.klaimflow.lang.value.Limits;
import io.klaimflow.lang.value.Value;
import io.klaimflow.runtime.activity.TurnOutcomes;
import io.klaimflow.runtime.event.Event;
import io.klaimflow.runtime.event.EventLog;
import io.klaimflow.runtime.event.HistoryRef;
import io.klaimflow.runtime.event.Segment;
import io.klaimflow.runtime.event.Stop;
import io.klaimflow.runtime.instance.Instance;
import io.klaimflow.runtime.instance.SharedValues;
import io.klaimflow.runtime.model.Ended;
import io.klaimflow.runtime.model.InstanceState;
import io.klaimflow.runtime.store.Transaction;
import io.klaimflow.runtime.transaction.StageSetup;
import io.klaimflow.runtime.transaction.TransactionBudget;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * Notes what the instances of one transaction do. A history is written once one of its instances has paused or died. Until then it
 * stays in memory, or travels with its one instance, and is dropped if that ends.
 */
public final class HistoryRecorder {
    /** A value is kept, written out and sent, and takes about that much more memory than its JSON. */
    private static final int BYTES_PER_WEIGHT = 3;

    private final StageSetup setup;
    private final TransactionBudget budget;
    private final TurnOutcomes outcomes;
    private final Redaction redaction;
    private final boolean isOn;
    private final long nowMillis;
    private final Map<Long, EventLog> written = new LinkedHashMap<>();
    private final List<Instance> leaving = new ArrayList<>();
    private long nextId;

    public HistoryRecorder(StageSetup setup, TransactionBudget budget, TurnOutcomes outcomes) {
        this.setup = setup;
        this.budget = budget;
        this.outcomes = outcomes;
        this.redaction = new Redaction(setup.endpoints());
        this.isOn = setup.history().isOn();
        this.nowMillis = setup.ambient().nowMillis();
    }

    /**
     * Says that the instance has left where it was, and begins its history if it has none. With history off, one that was begun is
     * still told where its instances are, or it would never end.
     */
    public @Nullable EventLog takeUp(Instance instance) {
        if (instance.log != null) {
            return instance.log;
        }
        HistoryRef ref = instance.history;
        instance.history = null;
        boolean isWritten = ref != null && ref.id() != 0;
        if (!isWritten && !(isOn && hasHistory(instance))) {
            return null;
        }
        EventLog log = ref != null && isWritten
                ? written.computeIfAbsent(ref.id(), id -> new EventLog(instance.text.id(), nowMillis))
                : new EventLog(instance.text.id(), nowMillis);
        instance.log = log;
        if (ref != null) {
            log.id = ref.id();
            log.resume(ref);
        } else {
            begin(instance);
        }
        if (setup.history().all()) {
            keep(log);
        }
        return log;
    }

    /** What is only carried like an instance has none. */
    private static boolean hasHistory(Instance instance) {
        return instance.state.isInstance() && !(instance.state instanceof Ended);
    }

    private void begin(Instance instance) {
        if (instance.state instanceof InstanceState.Claimed claimed) {
            note(instance, instance.step, Event.Kind.STARTED, claimed.operands());
            if (instance.parent != null && !redaction.hidesKey(instance)) {
                note(instance, Event.Kind.KEY, new Value.Str(instance.parent.key()));
            }
        } else {
            Map<String, Value> bindings = instance.visibleBindings();
            bindings.values().removeIf(value -> SharedValues.isLarge(value) || value.depth() > Limits.MAX_DEPTH / 2);
            note(
                    instance,
                    instance.step,
                    Event.Kind.STARTED,
                    bindings.isEmpty() ? List.of() : List.of(Value.Obj.of(bindings)));
        }
    }

    public void note(Instance instance, Event.Kind kind, Value... values) {
        note(instance, instance.step, kind, Arrays.asList(values));
    }

    /** Gives the event, unless history is off. */
    public @Nullable Event note(Instance instance, Step step, Event.Kind kind, List<Value> values) {
        if (kind == Event.Kind.PUT || kind == Event.Kind.CALLED || kind == Event.Kind.WAITING) {
            outcomes.acted(instance, step);
        }
        EventLog log = takeUp(instance);
        if (log == null || !isOn) {
            return null;
        }
        boolean isStart = kind == Event.Kind.STARTED;
        List<Value> shown = !kind.hasData()
                ? values
                : redaction.apply(
                        instance, step, values, isStart || kind == Event.Kind.MATCHED || kind == Event.Kind.PUT);
        Event event = new Event(kind, step.position(), Abridgement.of(shown, isStart));
        log.add(instance.text.id(), event);
        if (log.id != 0 || kind == Event.Kind.WAITING) {
            charge(log);
        }
        return event;
    }

    /** Only a log that outlives its turn counts, since any other is dropped at once. */
    private void charge(EventLog log) {
        budget.hold(BYTES_PER_WEIGHT * log.takeGrowth());
    }

    public void called(Instance instance, String service, List<Value> request) {
        note(instance, instance.step, Event.Kind.CALLED, redaction.withoutUrlFields(service, request));
    }

    public @Nullable HistoryRef hold(Instance instance) {
        note(instance, Event.Kind.HELD);
        return stop(instance, Stop.State.HELD, instance.step.line());
    }

    /** Leaves the instance in the store, and gives what it carries there. */
    public @Nullable HistoryRef stop(Instance instance, Stop.State state, int line) {
        EventLog log = takeUp(instance);
        if (log == null || !hasHistory(instance)) {
            return null;
        }
        keep(log);
        return log.stop(new Stop(state, line));
    }

    /** Lets the instance go on with the batch. One that has not been taken up carries what it came with. */
    public void leave(Instance instance) {
        if (instance.log != null && hasHistory(instance)) {
            instance.log.leaving++;
            charge(instance.log);
            leaving.add(instance);
        }
    }

    private void keep(EventLog log) {
        if (log.id == 0) {
            nextId = nextId != 0
                    ? nextId
                    : Segment.groupOf(setup.ambient().uuid().getLeastSignificantBits() >>> 2 | 1L << 61)
                            * Segment.GROUP_SIZE;
            log.id = nextId++;
            written.put(log.id, log);
            charge(log);
        }
    }

    /** Call it when all instances have been stored, and before those that leave are encoded. */
    public void write(Transaction transaction) {
        for (Instance instance : leaving) {
            EventLog log = Objects.requireNonNull(instance.log);
            int line = instance.step.line();
            HistoryRef carried = log.id == 0 && log.leaving == 1
                    ? log.handOver(instance.text.id(), new Stop(Stop.State.READY, line))
                    : null;
            instance.history = carried != null ? carried : stop(instance, Stop.State.READY, line);
        }
        if (!written.isEmpty()) {
            HistoryRows.write(transaction, setup.program(), written.values());
        }
    }
}
