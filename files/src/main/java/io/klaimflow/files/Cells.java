package io.klaimflow.files;

import io.klaimflow.lang.value.Values;
import java.util.regex.Pattern;

/** What writing and reading a cell agree on, so that text comes back as it went out. */
final class Cells {
    /** Also matches a formula that already starts with apostrophes, so that {@link #unguard} can always remove one. */
    private static final Pattern FORMULA =
            Pattern.compile("'*+(?:[\\t\\r\\n]|[\\s\\p{Z}]*+[-=+@\\uFF0D\\uFF1D\\uFF0B\\uFF20])");

    private static final Pattern STRUCTURE = Pattern.compile("[\",;|\\t\\r\\n]|^(?:[ #\\uFEFF]|sep=|$)| $");

    private Cells() {}

    /** Keeps a spreadsheet from running the text as a formula. */
    static String guard(String text) {
        return FORMULA.matcher(text).lookingAt() ? "'" + text : text;
    }

    static String unguard(String text) {
        return text.startsWith("'") && FORMULA.matcher(text).lookingAt() ? text.substring(1) : text;
    }

    /** Whether a string would be read as something else if it stood bare. */
    static boolean needsQuotes(String text) {
        return STRUCTURE.matcher(text).find() || NumberStyle.PLAIN.fits(text) || isBool(text);
    }

    /** Spreadsheets write them in capitals. */
    static boolean isBool(String text) {
        return text.equalsIgnoreCase("true") || text.equalsIgnoreCase("false");
    }

    static String excerpt(String text) {
        return '"' + Values.clip(text, 40).replace("\n", "\\n") + '"';
    }
}
