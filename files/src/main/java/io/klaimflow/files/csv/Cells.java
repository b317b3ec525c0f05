package io.klaimflow.files.csv;

import io.klaimflow.lang.value.Values;
import java.util.regex.Pattern;

/** What writing and reading a cell agree on, so that text comes back as it went out. */
final class Cells {
    /** Also matches a formula that already starts with apostrophes, so that {@link #unguard} can always remove one. */
    private static final Pattern FORMULA =
            Pattern.compile("'*+(?:[\\t\\r\\n]|[\\s\\p{Z}]*+[-=+@\\uFF0D\\uFF1D\\uFF0B\\uFF20])");

    /** How an export keeps a spreadsheet from dropping the zeros of {@code 0017}. */
    private static final Pattern TEXT_FORMULA = Pattern.compile("=\"[^\"]*+\"");

    private static final Pattern STRUCTURE = Pattern.compile("[\",;|\\t\\r\\n]|^(?:[ #\\uFEFF]|sep=|$)| $");

    private Cells() {}

    /** Keeps a spreadsheet from running the text as a formula. */
    static String guard(String text) {
        return FORMULA.matcher(text).lookingAt() ? "'" + text : text;
    }

    static String unguard(String text) {
        if (text.startsWith("=") && TEXT_FORMULA.matcher(text).matches()) {
            return text.substring(2, text.length() - 1);
        }
        return text.startsWith("'") && FORMULA.matcher(text).lookingAt() ? text.substring(1) : text;
    }

    /** Whether a string would be read as something else if it stood bare. */
    static boolean needsQuotes(String text) {
        if (STRUCTURE.matcher(text).find() || isBool(text)) {
            return true;
        }
        Amount amount = Amount.parse(text);
        return amount != null && !amount.isPadded();
    }

    /** Spreadsheets write them in capitals. */
    static boolean isBool(String text) {
        return text.equalsIgnoreCase("true") || text.equalsIgnoreCase("false");
    }

    static boolean isDigit(char c) {
        return c >= '0' && c <= '9';
    }

    static boolean isDigits(String text) {
        for (int i = 0; i < text.length(); i++) {
            if (!isDigit(text.charAt(i))) {
                return false;
            }
        }
        return !text.isEmpty();
    }

    static String excerpt(String text) {
        return '"' + Values.clip(text, 40).replace("\n", "\\n") + '"';
    }
}
