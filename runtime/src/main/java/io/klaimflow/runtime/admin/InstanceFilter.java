package io.klaimflow.runtime.admin;

import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * Narrows dead letters, waiting instances or calls. Null means any.
 *
 * @param group the id of an {@link InstanceGroup}
 */
public record InstanceFilter(
        @Nullable String program,
        @Nullable Integer line,
        @Nullable String group) {
    public static final InstanceFilter NONE = new InstanceFilter(null, null);

    public InstanceFilter(@Nullable String program, @Nullable Integer line) {
        this(program, line, null);
    }

    boolean admitsGroup(Supplier<String> itsGroup) {
        return group == null || group.equals(itsGroup.get());
    }

    boolean admits(String itsProgram, int itsLine) {
        return (program == null || program.equals(itsProgram)) && (line == null || line == itsLine);
    }
}
