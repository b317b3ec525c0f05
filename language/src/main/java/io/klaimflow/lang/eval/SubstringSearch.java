package io.klaimflow.lang.eval;

import java.util.function.Consumer;

/**
 * A string to search for in linear time. {@link String#indexOf} can take the product of both lengths, which for two
 * values of legal size is hours; so long needles use the Knuth-Morris-Pratt search.
 */
final class SubstringSearch {
    private static final int SHORT = 32;

    private final String needle;

    /** For each prefix of a long needle, the length of the longest shorter prefix that it ends in. */
    private final int[] borders;

    SubstringSearch(String needle) {
        this.needle = needle;
        this.borders = new int[needle.length() <= SHORT ? 0 : needle.length()];
        for (int i = 1; i < borders.length; i++) {
            borders[i] = extend(borders[i - 1], needle.charAt(i));
        }
    }

    /** The first place at or after {@code from}, or -1. */
    int findIn(String text, int from) {
        if (borders.length == 0) {
            return text.indexOf(needle, from);
        }
        int matched = 0;
        for (int i = from; i < text.length(); i++) {
            matched = extend(matched, text.charAt(i));
            if (matched == needle.length()) {
                return i + 1 - matched;
            }
        }
        return -1;
    }

    /** Gives each part of the text between the needle's occurrences, empty ones too. The needle is not empty. */
    void split(String text, Consumer<String> parts) {
        int start = 0;
        for (int found = findIn(text, 0); found >= 0; found = findIn(text, start)) {
            parts.accept(text.substring(start, found));
            start = found + needle.length();
        }
        parts.accept(text.substring(start));
    }

    private int extend(int matched, char next) {
        int length = matched;
        while (length > 0 && needle.charAt(length) != next) {
            length = borders[length - 1];
        }
        return needle.charAt(length) == next ? length + 1 : 0;
    }
}
