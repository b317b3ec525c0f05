package io.klaimflow.files;

import java.util.regex.Pattern;

/** How a table spells its numbers. A leading zero or plus sign marks a code, such as a postcode or a phone number. */
public enum NumberStyle {
    /** As in JSON. */
    PLAIN("", "\\."),
    /** {@code 1,234.5} */
    POINT(", \u00A0\u202F'\u2019", "\\."),
    /** {@code 1.234,5} */
    COMMA(". \u00A0\u202F'\u2019", ",");

    private final String thousands;
    private final Pattern pattern;

    NumberStyle(String thousands, String decimalMark) {
        this.thousands = thousands;
        String grouped = thousands.isEmpty() ? "" : "|[1-9]\\d{0,2}(?:[" + thousands + "]\\d{3})++";
        this.pattern =
                Pattern.compile("-?(?:0|[1-9]\\d*+" + grouped + ")(?:" + decimalMark + "\\d++)?(?:[eE][-+]?\\d++)?");
    }

    boolean fits(String text) {
        int first = text.startsWith("-") ? 1 : 0;
        int at = first;
        while (at < text.length() && text.charAt(at) >= '0' && text.charAt(at) <= '9') {
            at++;
        }
        // Words and whole numbers, which most cells are, need no pattern.
        return at > first
                && ((at == text.length() && text.charAt(first) != '0')
                        || pattern.matcher(text).matches());
    }

    /** Spells text that {@link #fits} as JSON would. */
    String plain(String text) {
        if (this == PLAIN) {
            return text;
        }
        StringBuilder plain = new StringBuilder(text.length());
        for (int i = 0; i < text.length(); i++) {
            char c = text.charAt(i);
            if (thousands.indexOf(c) < 0) {
                plain.append(c == ',' ? '.' : c);
            }
        }
        return plain.toString();
    }
}
