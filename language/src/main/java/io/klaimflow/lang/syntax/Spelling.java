package io.klaimflow.lang.syntax;

import java.util.Collection;
import java.util.Locale;
import java.util.Optional;
import java.util.stream.IntStream;

/** Finds the name that a misspelt one was meant to be. */
public final class Spelling {
    private static final int MAX_COMPARED_CHARS = 64;
    private static final int MAX_EDITS = 3;

    private Spelling() {}

    /** "did you mean ...?" if one of the known names is close, else the other hint. */
    public static String hint(String written, Collection<String> known, String otherwise) {
        return nearest(written, known)
                .map(best -> "did you mean " + Report.quote(best) + "?")
                .orElse(otherwise);
    }

    /** The closest of the known names, if any is close. */
    public static Optional<String> nearest(String written, Collection<String> known) {
        if (written.length() > MAX_COMPARED_CHARS) {
            return Optional.empty();
        }
        String best = null;
        int allowed = Math.min(MAX_EDITS, (written.length() + 1) / 3);
        for (String candidate : known) {
            int edits = edits(written.toLowerCase(Locale.ROOT), candidate.toLowerCase(Locale.ROOT), allowed);
            if (edits < allowed || (edits == allowed && (best == null || candidate.compareTo(best) < 0))) {
                best = candidate;
                allowed = edits;
            }
        }
        return Optional.ofNullable(best);
    }

    /** Insertions, deletions, replacements and swaps of neighbours; any number over {@code most} if there are more. */
    private static int edits(String from, String to, int most) {
        if (Math.abs(from.length() - to.length()) > most) {
            return most + 1;
        }
        int[] older = new int[0];
        int[] previous = IntStream.rangeClosed(0, to.length()).toArray();
        for (int i = 1; i <= from.length(); i++) {
            int[] row = new int[to.length() + 1];
            row[0] = i;
            int least = i;
            for (int j = 1; j <= to.length(); j++) {
                int replace = previous[j - 1] + (from.charAt(i - 1) == to.charAt(j - 1) ? 0 : 1);
                row[j] = Math.min(replace, 1 + Math.min(previous[j], row[j - 1]));
                if (i > 1
                        && j > 1
                        && from.charAt(i - 1) == to.charAt(j - 2)
                        && from.charAt(i - 2) == to.charAt(j - 1)) {
                    row[j] = Math.min(row[j], older[j - 2] + 1);
                }
                least = Math.min(least, row[j]);
            }
            if (least > most) {
                return least;
            }
            older = previous;
            previous = row;
        }
        return previous[to.length()];
    }
}
