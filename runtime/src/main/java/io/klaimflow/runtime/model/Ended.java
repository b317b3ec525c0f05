package io.klaimflow.runtime.model;

import io.klaimflow.lang.value.Value;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * The instance is over, and its parent has yet to hear of it.
 *
 * @param cancellation what has ended it, if anything has
 */
public record Ended(Kind kind, @Nullable Cancellation cancellation) implements InstanceState {
    public static final Ended DONE = new Ended(Kind.DONE, null);

    public enum Kind {
        DONE,
        /** Its dead letter was dropped. */
        DROPPED,
        /** It was the one child of a {@code try}, and has gone on after that in its parent's place. */
        LEFT
    }

    /** What the ends of two children come to. */
    public Ended and(Ended other) {
        return other.equals(DONE)
                ? this
                : new Ended(
                        kind == Kind.DONE ? other.kind : kind, Cancellation.merge(cancellation, other.cancellation));
    }

    @Override
    public List<Value> operands() {
        return equals(DONE) ? List.of() : List.of(new Value.Str(kind.name()), Cancellation.toValue(cancellation));
    }

    static Ended of(Row row) {
        return row.parts().isEmpty() ? DONE : new Ended(Kind.valueOf(row.text(0)), Cancellation.of(row.get(1)));
    }
}
