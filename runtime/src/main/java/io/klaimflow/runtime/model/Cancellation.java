package io.klaimflow.runtime.model;

import io.klaimflow.lang.value.Value;
import java.util.HashMap;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * Why an instance is on its way out of a {@code try}.
 *
 * @param depth that of the cancelling {@link Nesting.Guard}
 * @param error what the catches on the way bind
 */
public record Cancellation(int depth, Value.Obj error) {
    public static final String IN_DOUBT = "in_doubt";

    /** Says that a service may have acted on a call whose reply nobody got. */
    public Cancellation inDoubt() {
        Map<String, Value> fields = new HashMap<>(error.fields());
        fields.put(IN_DOUBT, Value.Bool.of(true));
        return new Cancellation(depth, Value.Obj.of(fields));
    }

    /** The one that leads further out, or else the first. It is in doubt if either is. */
    public static @Nullable Cancellation merge(@Nullable Cancellation first, @Nullable Cancellation second) {
        if (first == null || second == null) {
            return first == null ? second : first;
        }
        Cancellation outer = second.depth < first.depth ? second : first;
        return first.isInDoubt() || second.isInDoubt() ? outer.inDoubt() : outer;
    }

    private boolean isInDoubt() {
        return error.fields().containsKey(IN_DOUBT);
    }

    static Value toValue(@Nullable Cancellation cancellation) {
        return cancellation == null ? Value.NULL : Row.of(Value.Num.of(cancellation.depth), cancellation.error);
    }

    static @Nullable Cancellation of(Value value) {
        Row row = Row.in(value);
        return row == null ? null : new Cancellation(row.count(0), (Value.Obj) row.get(1));
    }
}
