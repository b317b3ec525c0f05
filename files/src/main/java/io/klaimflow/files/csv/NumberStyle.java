package io.klaimflow.files.csv;

import java.util.Locale;
import java.util.regex.Pattern;

/** How a table spells the digits of its numbers. Signs and units are the business of {@link Amount}. */
public enum NumberStyle {
    /** {@code 1,234.5}, and India's {@code 1,23,456.5} */
    POINT('.', "[1-9]\\d{0,2}(?:[, '\u2019]\\d{3})++|[1-9]\\d?(?:,\\d\\d(?=,))++,\\d{3}(?=\\.)"),
    /** {@code 1.234,5} */
    COMMA(',', "[1-9]\\d{0,2}(?:[. '\u2019]\\d{3})++");

    private static final String MARKS = "., '\u2019\u00A0\u202F\u2009";
    private static final int GROUP = ",000".length();

    private final char decimalMark;
    private final Pattern pattern;

    NumberStyle(char decimalMark, String grouped) {
        this.decimalMark = decimalMark;
        String whole = grouped.replace(" ", " \u00A0\u202F\u2009") + "|\\d++|(?=\\.)";
        this.pattern = Pattern.compile("(?:" + whole + ")(?:[" + decimalMark + "]\\d++)?(?:[eE][-+]?\\d++)?");
    }

    boolean fits(String digits) {
        int mark = 0;
        while (mark < digits.length() && Cells.isDigit(digits.charAt(mark))) {
            mark++;
        }
        // Whole numbers, plain decimals and dates, which most cells are, need no pattern.
        if (mark == digits.length()) {
            return true;
        }
        char c = digits.charAt(mark);
        if (Cells.isDigits(digits.substring(mark + 1)) && (c == '.' || c == ',')) {
            return c == decimalMark
                    || (digits.length() - mark == GROUP
                            && pattern.matcher(digits).matches());
        }
        return (c == 'e' || c == 'E' || MARKS.indexOf(c) >= 0)
                && pattern.matcher(digits).matches();
    }

    /** Spells digits that {@link #fits} with a point, and without marks between thousands. */
    String plain(String digits) {
        StringBuilder plain = new StringBuilder(digits.length() + 1);
        for (int i = 0; i < digits.length(); i++) {
            char c = digits.charAt(i);
            if (c == decimalMark) {
                plain.append(i == 0 ? "0." : ".");
            } else if (MARKS.indexOf(c) < 0) {
                plain.append(c);
            }
        }
        return plain.toString();
    }

    @Override
    public String toString() {
        return name().toLowerCase(Locale.ROOT);
    }
}
