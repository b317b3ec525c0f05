package io.klaimflow.lang.code;

import io.klaimflow.lang.value.Value;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * The {@code catch} of the innermost {@code try} around a step.
 *
 * @param next the first step of the catch block, or what follows it if the block is empty
 */
public record Handler(List<Saved> saved, int errorSlot, int next) {
    /** A name that the body of the {@code try} may bind again, and the hidden one that keeps its value meanwhile. */
    public record Saved(int slot, int copy) {}

    /** Puts back the bindings from before the {@code try}, and binds the error. */
    public void enter(@Nullable Value[] frame, Value error) {
        for (Saved name : saved) {
            frame[name.slot()] = frame[name.copy()];
        }
        frame[errorSlot] = error;
    }
}
