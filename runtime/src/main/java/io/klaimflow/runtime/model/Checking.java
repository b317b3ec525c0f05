package io.klaimflow.runtime.model;

import io.klaimflow.lang.value.Value;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * The instance goes from database to database to ask the guards around it, innermost first, whether one cancels it.
 *
 * @param next the guard to ask, or null once none has cancelled it and it is on its way back to its step
 * @param due the outermost so far whose tuple or time has come. When that is {@code next} too, it has come back to be cancelled.
 * @param deadlineMillis the instance's own, if it had been waiting; else {@link Due#NEVER}
 * @param before the state that it had
 */
public record Checking(
        Purpose purpose,
        Nesting.@Nullable Guard next,
        Nesting.@Nullable Guard due,
        long deadlineMillis,
        InstanceState before)
        implements InstanceState {

    public enum Purpose {
        /** It is about to wait, sleep or call. */
        PAUSE,
        /** A timer or an alert has ended its wait. */
        WAKE,
        /** It is about to start a child. */
        FORK,
        /** It has made so many calls that it has to pause. */
        YIELD,
        /** It brings its error, the one operand of {@code before}, to the innermost guard. */
        FAIL,
        /** It is no instance, but asks again for one that has paused, whom an alert may have passed on its way back. */
        CONFIRM
    }

    public Checking toward(Nesting.@Nullable Guard newNext, Nesting.@Nullable Guard newDue) {
        return new Checking(purpose, newNext, newDue, deadlineMillis, before);
    }

    @Override
    public boolean isInstance() {
        return purpose != Purpose.CONFIRM;
    }

    @Override
    public @Nullable String boundFor() {
        return next == null ? null : next.store();
    }

    @Override
    public List<Value> operands() {
        return Row.concat(
                List.of(
                        new Value.Str(purpose.name()),
                        next == null ? Value.NULL : next.toValue(),
                        due == null ? Value.NULL : due.toValue(),
                        Value.Num.of(deadlineMillis),
                        new Value.Str(before.name())),
                before.operands());
    }

    static Checking of(Row row) {
        return new Checking(
                Purpose.valueOf(row.text(0)),
                Nesting.Guard.of(row.get(1)),
                Nesting.Guard.of(row.get(2)),
                row.number(3),
                InstanceState.of(row.text(4), row.from(5)));
    }
}
