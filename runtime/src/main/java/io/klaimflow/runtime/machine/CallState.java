package io.klaimflow.runtime.machine;

import io.klaimflow.lang.value.Json;
import io.klaimflow.lang.value.Value;
import io.klaimflow.runtime.store.StoredInstance;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * What an instance carries while it stands at a call of a service. It is stored as one flat row, so that each part has the
 * language's limits to itself: the key, the request's length, its fields, and then the ending's name and parts, if any.
 *
 * @param key null asks for a new one
 * @param ending null until the call is over
 */
public record CallState(
        @Nullable String key, List<Value> request, @Nullable Ending ending) {
    public sealed interface Ending {}

    /** See {@link io.klaimflow.runtime.connect.Service.Reply}. */
    public record Replied(List<Value> tuple, boolean success) implements Ending {}

    /** @param inDoubt whether the service may have acted on a request that must not be repeated */
    public record Failed(String cause, boolean inDoubt) implements Ending {}

    public static CallState of(StoredInstance instance) {
        return read(Json.parseRow(Objects.requireNonNull(instance.carried())));
    }

    static CallState read(List<Value> row) {
        int end = 2 + ((Value.Num) row.get(1)).value().intValueExact();
        return new CallState(
                row.get(0) instanceof Value.Str key ? key.value() : null,
                row.subList(2, end),
                end == row.size() ? null : ending(text(row.get(end)), row.subList(end + 1, row.size())));
    }

    private static Ending ending(String name, List<Value> parts) {
        return switch (name) {
            case "reply" -> new Replied(parts, true);
            case "refusal" -> new Replied(parts, false);
            case "error" -> new Failed(text(parts.get(0)), false);
            case "doubt" -> new Failed(text(parts.get(0)), true);
            default -> throw new IllegalArgumentException("a stored call has the unknown ending " + name);
        };
    }

    private static String text(Value value) {
        return ((Value.Str) value).value();
    }

    public CallState ended(@Nullable Ending newEnding) {
        return new CallState(key, request, newEnding);
    }

    /** The instance, carrying this. */
    public StoredInstance in(StoredInstance instance) {
        return new StoredInstance(instance.text(), instance.position(), instance.bindings(), Json.writeTuple(row()));
    }

    List<Value> row() {
        List<Value> row = new ArrayList<>();
        row.add(key == null ? Value.NULL : new Value.Str(key));
        row.add(Value.Num.of(request.size()));
        row.addAll(request);
        if (ending instanceof Replied replied) {
            row.add(new Value.Str(replied.success() ? "reply" : "refusal"));
            row.addAll(replied.tuple());
        } else if (ending instanceof Failed failed) {
            row.add(new Value.Str(failed.inDoubt() ? "doubt" : "error"));
            row.add(new Value.Str(failed.cause()));
        }
        return row;
    }
}
