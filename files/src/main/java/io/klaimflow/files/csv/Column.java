package io.klaimflow.files.csv;

import java.text.Normalizer;
import java.util.List;
import java.util.Locale;
import java.util.stream.Collectors;

/** The name and the type of one field of a file's tuples. */
public record Column(String name, ColumnType type) {
    private static final int MOST_SHOWN = 20;

    /** Equal for names that differ only in case, in spacing, or in how their accents are encoded. */
    static String key(String name) {
        return Normalizer.normalize(name, Normalizer.Form.NFKC)
                .strip()
                .replaceAll("\\s+", " ")
                .toUpperCase(Locale.ROOT);
    }

    /** The name as messages show it. */
    static String label(String name) {
        return name.matches("[\\p{L}\\p{N}_]{1,40}") ? name : Cells.excerpt(name);
    }

    /** A list for a message, which a very wide table must not flood. */
    static String list(List<String> items) {
        return items.stream()
                .limit(MOST_SHOWN)
                .collect(Collectors.joining(", ", "", items.size() > MOST_SHOWN ? ", ..." : ""));
    }
}
