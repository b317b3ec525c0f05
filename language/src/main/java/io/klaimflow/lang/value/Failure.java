package io.klaimflow.lang.value;

import java.util.List;
import java.util.Map;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** A wrong type, a division by zero, a value over a limit: an error of one instance or one input, never of the run. */
public final class Failure extends RuntimeException {
    private static final long serialVersionUID = 1L;

    private static final int MESSAGE_CHARS = 10_000;

    private final transient Value.@Nullable Obj raised;

    /** @param message for users; it quotes at most a short excerpt of their data */
    public Failure(String message) {
        this(message, null);
    }

    private Failure(String message, Value.@Nullable Obj raised) {
        super(message, null, false, false);
        this.raised = raised;
    }

    /** What {@code fail} makes of a value: a caught error stays as it was, and anything else becomes the message of a new one. */
    public static Failure raised(Value reason, int line) {
        Value.Obj error = reason instanceof Value.Obj object
                        && object.fields().keySet().containsAll(List.of("message", "line", "kind"))
                ? object
                : newError(text(reason), line);
        return new Failure(
                Values.clip(text(Objects.requireNonNull(error.fields().get("message"))), MESSAGE_CHARS), error);
    }

    private static String text(Value value) {
        return value instanceof Value.Str string ? string.value() : Json.write(value);
    }

    private static Value.Obj newError(String message, int line) {
        return Value.Obj.of(
                Map.of("kind", new Value.Str("error"), "message", new Value.Str(message), "line", Value.Num.of(line)));
    }

    /** What a {@code catch} binds, if the step that failed is on that line. */
    public Value error(int line) {
        return raised == null ? newError(reason(), line) : raised;
    }

    public String reason() {
        return String.valueOf(getMessage());
    }
}
