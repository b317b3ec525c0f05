package io.klaimflow.lang.code;

import org.jspecify.annotations.Nullable;

/**
 * A line of a program.
 *
 * @param file an imported file, by its path from the program's folder; null for the program's own
 * @param number from 1, within that file
 */
public record SourceLine(@Nullable String file, int number) {
    /** As messages say it: {@code line 3}, or {@code line 3 of lib/billing.klaim}. */
    @Override
    public String toString() {
        return "line " + number + (file == null ? "" : " of " + file);
    }
}
