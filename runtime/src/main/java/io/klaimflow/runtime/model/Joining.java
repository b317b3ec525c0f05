package io.klaimflow.runtime.model;

import io.klaimflow.lang.value.Value;
import java.util.List;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * The instance rests in a join until the children of its block have ended.
 *
 * @param ended what the ends so far come to
 * @param cause what has cancelled the block, as its own catch binds it
 * @param hasFailed whether that was a child's failure
 * @param deadlineMillis of {@code within}, or {@link Due#NEVER}
 * @param watcher the id of the waiter that watches for the block's cancellation, or 0
 * @param until the actual fields of that template
 */
public record Joining(
        Ended ended, Value.@Nullable Obj cause, boolean hasFailed, long deadlineMillis, long watcher, List<Value> until)
        implements InstanceState {
    public static final Joining PLAIN = until(List.of(), Due.NEVER);

    public static Joining until(List<Value> until, long deadlineMillis) {
        return new Joining(Ended.DONE, null, false, deadlineMillis, 0, until);
    }

    public Joining after(Ended child) {
        return new Joining(ended.and(child), cause, hasFailed, deadlineMillis, watcher, until);
    }

    public Joining cancelled(Value.Obj error, boolean byFailure) {
        return new Joining(ended, error, byFailure, deadlineMillis, watcher, until);
    }

    public Joining watchedBy(long waiter) {
        return new Joining(ended, cause, hasFailed, deadlineMillis, waiter, until);
    }

    @Override
    public List<Value> operands() {
        return Row.concat(
                List.of(
                        Value.Seq.of(ended.operands()),
                        cause == null ? Value.NULL : cause,
                        Value.Bool.of(hasFailed),
                        Value.Num.of(deadlineMillis),
                        Value.Num.of(watcher)),
                until);
    }

    static Joining of(Row row) {
        return new Joining(
                Ended.of(Objects.requireNonNull(Row.in(row.get(0)))),
                row.get(1) instanceof Value.Obj cause ? cause : null,
                row.flag(2),
                row.number(3),
                row.number(4),
                row.from(5));
    }
}
