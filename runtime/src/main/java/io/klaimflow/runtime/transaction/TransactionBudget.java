package io.klaimflow.runtime.transaction;

import io.klaimflow.lang.code.EvaluationContext;
import io.klaimflow.lang.code.Expression;
import io.klaimflow.lang.code.FieldSelector;
import io.klaimflow.lang.value.Failure;
import io.klaimflow.lang.value.Value;
import io.klaimflow.runtime.instance.Instance;
import io.klaimflow.runtime.instance.SharedValues;
import io.klaimflow.runtime.site.TurnLimits;
import java.util.Arrays;
import java.util.Collections;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Objects;
import java.util.OptionalLong;
import java.util.Set;
import java.util.UUID;
import org.jspecify.annotations.Nullable;

/** Keeps count of the memory and the time that one transaction, and its present turn, have used. Expressions are evaluated under it. */
public final class TransactionBudget implements EvaluationContext {
    /** The JSON that one query may bring in. */
    public static final long READ_BYTES = 2L << 20;

    /** What an object that is no value takes, such as a row in a cache. */
    public static final int ENTRY_BYTES = 160;

    private static final long BATCH_BYTES = 32L << 20;
    private static final long BATCH_MILLIS = 4000;
    private static final long PART_BYTES = 16L << 20;
    private static final long PART_MILLIS = 1000;
    private static final long BINDINGS_BYTES = 128L << 20;
    private static final int STEPS_PER_LOOK_AT_CLOCK = 8;

    /** Well below the time for which a server lets a transaction be silent. */
    private static final long KEEP_ALIVE_MILLIS = 3000;

    /** What had been used at some moment. */
    public record Mark(long bytes, long millis) {}

    /** A stretch that cannot be committed in parts is over one of the {@link TurnLimits}. No {@code try} inside it catches this. */
    public static final class OverLimit extends RuntimeException {
        private static final long serialVersionUID = 1L;

        private OverLimit(String message) {
            super(message, null, false, false);
        }

        public Failure failure() {
            return new Failure(String.valueOf(getMessage()));
        }
    }

    private final EvaluationContext ambient;
    private final TurnLimits limits;
    private final Runnable keepAlive;
    private final long beganMillis;
    private final Set<Value> counted = Collections.newSetFromMap(new IdentityHashMap<>());
    private long bytes;
    private long millis;
    private long keptAliveMillis;
    private long steps;
    private boolean isTimingStep;
    private long stepBeganMillis;
    private Mark turn = new Mark(0, 0);
    private int rounds;
    private long bytesPutInRound;
    private OptionalLong fixedNowMillis = OptionalLong.empty();
    private long idsDrawn;

    public TransactionBudget(EvaluationContext ambient, TurnLimits limits, Runnable keepAlive) {
        this.ambient = ambient;
        this.limits = limits;
        this.keepAlive = keepAlive;
        this.beganMillis = ambient.elapsedMillis();
    }

    public void hold(long moreBytes) {
        bytes += moreBytes;
    }

    /** A large value counts once, however many tuples and instances share it. */
    private void hold(@Nullable Value value) {
        if (value != null && (!SharedValues.isLarge(value) || counted.add(value))) {
            bytes += Value.footprint(value);
        }
    }

    public void hold(List<Value> tuple) {
        bytes += ENTRY_BYTES;
        for (int i = 0; i < tuple.size(); i++) {
            hold(tuple.get(i));
        }
    }

    public void hold(Instance instance) {
        hold(instance.state.operands());
        for (Value value : instance.frame) {
            hold(value);
        }
    }

    /** Counts a tuple that is put. Even a text without loops could put more than there is room for. */
    public void holdPut(List<Value> tuple) {
        if (bytesPutInRound > limits.atomicBytes()) {
            bytesPutInRound = 0;
            throw overMemory("what this instance has put in one go").failure();
        }
        long before = bytes;
        hold(tuple);
        bytesPutInRound += bytes - before;
    }

    /** @throws Failure if the matches of one action take this much */
    public void checkGathered(long matchBytes) {
        if (matchBytes > limits.atomicBytes()) {
            throw overMemory("what this action has matched").failure();
        }
    }

    /** @throws Failure if the bindings could not be kept in memory and written out */
    public static void checkBindings(@Nullable Value[] frame) {
        long sum = 0;
        for (Value value : frame) {
            sum += value == null ? 0 : Value.footprint(value);
        }
        if (sum > BINDINGS_BYTES) {
            Set<Value> distinct = Collections.newSetFromMap(new IdentityHashMap<>());
            Arrays.stream(frame).filter(Objects::nonNull).forEach(distinct::add);
            if (distinct.stream().mapToLong(Value::footprint).sum() > BINDINGS_BYTES) {
                throw new Failure("the bindings of this instance take more than the limit of 128 MiB of memory");
            }
        }
    }

    @Override
    public long nowMillis() {
        return fixedNowMillis.isPresent() ? fixedNowMillis.getAsLong() : ambient.nowMillis();
    }

    /** Evaluates the expression as if it were that time. */
    Value evaluateAt(long nowMillis, Expression expression, @Nullable Value[] frame) {
        fixedNowMillis = OptionalLong.of(nowMillis);
        try {
            return expression.evaluate(frame, this);
        } finally {
            fixedNowMillis = OptionalLong.empty();
        }
    }

    /** How often {@code uuid()} has been evaluated. */
    long idsDrawn() {
        return idsDrawn;
    }

    @Override
    public long elapsedMillis() {
        return ambient.elapsedMillis();
    }

    @Override
    public UUID uuid() {
        idsDrawn++;
        return ambient.uuid();
    }

    @Override
    public void selected(FieldSelector selector, Value.Obj object, boolean found) {
        ambient.selected(selector, object, found);
    }

    @Override
    public void countRound() {
        if (!isTimingStep) {
            isTimingStep = true;
            stepBeganMillis = ambient.elapsedMillis() - beganMillis;
        }
        tick();
        if (millis - stepBeganMillis > limits.atomicTime().toMillis()) {
            isTimingStep = false;
            throw overTime("this expression").failure();
        }
    }

    /** Counts a step of one instance. */
    public void step() {
        tick();
        isTimingStep = false;
    }

    private void tick() {
        if (++steps % STEPS_PER_LOOK_AT_CLOCK == 0) {
            millis = ambient.elapsedMillis() - beganMillis;
            if (millis - keptAliveMillis > KEEP_ALIVE_MILLIS) {
                keptAliveMillis = millis;
                keepAlive.run();
            }
        }
    }

    public Mark mark() {
        return new Mark(bytes, millis);
    }

    public void beginTurn() {
        turn = mark();
        rounds = 0;
        bytesPutInRound = 0;
    }

    /** Counts a round, a child or a call, and says whether the turn has done enough for one transaction. */
    public boolean endsPart() {
        bytesPutInRound = 0;
        return ++rounds > limits.roundsPerPart()
                || bytes - turn.bytes() > Math.min(PART_BYTES, limits.atomicBytes() / 4)
                || millis - turn.millis()
                        > Math.min(PART_MILLIS, limits.atomicTime().toMillis() / 4);
    }

    /** @throws OverLimit if the turn, which cannot be committed here, has used too much */
    public void checkTurn() {
        check(turn, "this loop between a read and a write of one locality");
    }

    /** @throws OverLimit if too much has been used since the mark */
    public void check(Mark since, String subject) {
        if (bytes - since.bytes() > limits.atomicBytes()) {
            throw overMemory(subject);
        }
        if (millis - since.millis() > limits.atomicTime().toMillis()) {
            throw overTime(subject);
        }
    }

    private OverLimit overTime(String subject) {
        return new OverLimit(subject + " takes longer than the limit of "
                + limits.atomicTime().toMillis() + " ms; the setting " + TurnLimits.TIME + " raises it");
    }

    private OverLimit overMemory(String subject) {
        return new OverLimit(subject + " takes more than the limit of " + (limits.atomicBytes() >> 20)
                + " MiB of memory; the setting " + TurnLimits.MEMORY + " raises it");
    }

    /** Whether no further turn should begin. */
    public boolean isSpent() {
        return bytes > BATCH_BYTES || millis > BATCH_MILLIS;
    }

    /** Whether twice as many turns would fit. */
    public boolean isLight() {
        return bytes < BATCH_BYTES / 2 && millis < BATCH_MILLIS / 2;
    }
}
