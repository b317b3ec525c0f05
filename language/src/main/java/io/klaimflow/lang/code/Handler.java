package io.klaimflow.lang.code;

import io.klaimflow.lang.value.Value;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * The {@code catch} of the innermost {@code try} around a step.
 *
 * @param next the first step of the catch block, or what follows it if the block is empty
 */
public record Handler(List<Saved> saved, int errorSlot, int next, Region block) {
    /** A name that a block may bind again, and the hidden one that keeps its value meanwhile. */
    public record Saved(int slot, int copy) {
        public static void keep(List<Saved> names, @Nullable Value[] frame) {
            for (Saved name : names) {
                frame[name.copy] = frame[name.slot];
            }
        }

        public static void restore(List<Saved> names, @Nullable Value[] frame) {
            for (Saved name : names) {
                frame[name.slot] = frame[name.copy];
            }
        }
    }

    /** Puts back the bindings from before the {@code try}, and binds the error. */
    public void enter(@Nullable Value[] frame, Value error) {
        Saved.restore(saved, frame);
        frame[errorSlot] = error;
    }
}
