package io.klaimflow.runtime.admin;

import org.jspecify.annotations.Nullable;

/** Narrows dead letters or waiting instances to a program, a line, or both. Null means any. */
public record InstanceFilter(
        @Nullable String program, @Nullable Integer line) {
    public static final InstanceFilter NONE = new InstanceFilter(null, null);

    boolean admits(String itsProgram, int itsLine) {
        return (program == null || program.equals(itsProgram)) && (line == null || line == itsLine);
    }
}
