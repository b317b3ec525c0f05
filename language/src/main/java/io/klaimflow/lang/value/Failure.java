package io.klaimflow.lang.value;

import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** A wrong type, a division by zero, a value over a limit: an error of one instance or one input, never of the run. */
public final class Failure extends RuntimeException {
    private static final long serialVersionUID = 1L;

    private static final int MESSAGE_CHARS = 10_000;

    private final transient Value.@Nullable Obj raised;
    private final transient Map<String, Value> details;

    /** @param message for users; it quotes at most a short excerpt of their data */
    public Failure(String message) {
        this(message, Map.of());
    }

    /** @param details further fields of the error that a {@code catch} binds */
    public Failure(String message, Map<String, Value> details) {
        this(message, details, null);
    }

    private Failure(String message, Map<String, Value> details, Value.@Nullable Obj raised) {
        super(message, null, false, false);
        this.raised = raised;
        this.details = details;
    }

    /** What {@code fail} makes of a value: a caught error stays as it was, and anything else becomes the message of a new one. */
    public static Failure raised(Value reason, int line) {
        Value.Obj error = reason instanceof Value.Obj object
                        && object.fields().keySet().containsAll(List.of("message", "line", "kind"))
                ? object
                : error("error", text(reason), line, Map.of());
        return new Failure(
                Values.clip(text(Objects.requireNonNull(error.fields().get("message"))), MESSAGE_CHARS),
                Map.of(),
                error);
    }

    private static String text(Value value) {
        return value instanceof Value.Str string ? string.value() : Json.write(value);
    }

    /** An error as a {@code catch} binds it. */
    public static Value.Obj error(String kind, String message, int line, Map<String, Value> details) {
        Map<String, Value> fields = new HashMap<>(details);
        fields.put("kind", new Value.Str(kind));
        fields.put("message", new Value.Str(message));
        fields.put("line", Value.Num.of(line));
        return Value.Obj.of(fields);
    }

    /** What a {@code catch} binds, if the step that failed is on that line. */
    public Value.Obj error(int line) {
        return raised == null ? error("error", reason(), line, details) : raised;
    }

    public String reason() {
        return String.valueOf(getMessage());
    }
}
