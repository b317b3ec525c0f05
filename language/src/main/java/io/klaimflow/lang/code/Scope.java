package io.klaimflow.lang.code;

import java.util.List;

/**
 * The names that are bound when an instance stands before a step. Stored instances keep their bindings by these names,
 * so the hidden ones are part of the storage format.
 *
 * @param bindings sorted by name; {@code self} is among them inside an {@code eval} or a {@code proc}
 * @param frameSize the slots that the whole process or {@code proc} needs
 */
public record Scope(List<Binding> bindings, int frameSize) {
    /** Every frame keeps {@code self} here. */
    public static final int SELF_SLOT = 0;

    public record Binding(String name, int slot) {
        /** The state of a {@code for}, an {@code each} or a {@code try}, under a name that no program can spell. */
        public boolean hidden() {
            return name.contains(" ");
        }

        /** Whether it says how far a loop over matches has come. */
        public boolean isCursor() {
            return name.matches("(for \\d+|scan) cursor");
        }
    }
}
