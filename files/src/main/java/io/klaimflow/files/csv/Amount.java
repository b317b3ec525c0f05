package io.klaimflow.files.csv;

import java.util.Currency;
import java.util.Map;
import java.util.Set;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/**
 * A cell that may be a number as people and spreadsheets write one: {@code -3.25}, {@code ($1,200)} or {@code 5 kg}.
 * Whether it is one, and which, depends on the rest of its column.
 *
 * @param digits with their marks and exponent
 * @param unit is empty if there is none
 * @param point whether the digits can be read with a decimal point
 * @param comma whether they can be read with a decimal comma
 */
record Amount(Sign sign, String digits, String unit, boolean point, boolean comma) {
    enum Sign {
        NONE,
        PLUS,
        MINUS,
        /** Brackets, or a minus behind the digits. */
        ACCOUNTING
    }

    private static final int LONGEST_AFFIX = 8;
    private static final Map<String, Sign> SIGNS =
            Map.of("#", Sign.NONE, "+#", Sign.PLUS, "-#", Sign.MINUS, "#-", Sign.ACCOUNTING, "(#)", Sign.ACCOUNTING);
    private static final Pattern SYMBOL = Pattern.compile("[A-Z]{0,2}\\p{Sc}");
    private static final Pattern MEASURE = Pattern.compile("\u00B0[CF]?|\\p{Ll}[\\p{L}/\u00B2\u00B3]{0,3}\\.?");
    private static final Set<String> CURRENCY_CODES = Currency.getAvailableCurrencies().stream()
            .map(Currency::getCurrencyCode)
            .collect(Collectors.toUnmodifiableSet());

    /** Gives null for any other text. */
    static @Nullable Amount parse(String cell) {
        if (Cells.isDigits(cell)) {
            return new Amount(Sign.NONE, cell, "", true, true);
        }
        String text = withAsciiDigits(cell);
        int start = 0;
        while (start < text.length() && start <= LONGEST_AFFIX && !Cells.isDigit(text.charAt(start))) {
            start++;
        }
        if (start == text.length() || start > LONGEST_AFFIX) {
            return null;
        }
        int end = text.length();
        while (!Cells.isDigit(text.charAt(end - 1))) {
            end--;
        }
        start -= start > 0 && text.charAt(start - 1) == '.' ? 1 : 0;
        if (text.length() - end > LONGEST_AFFIX) {
            return null;
        }
        String before = text.substring(0, start);
        String after = text.substring(end);
        Sign sign = start == 0 && after.isEmpty() ? Sign.NONE : SIGNS.get(signs(before) + "#" + signs(after));
        String unit = sign == null ? null : unit(before, after);
        if (sign == null || unit == null) {
            return null;
        }
        String digits = text.substring(start, end);
        boolean point = NumberStyle.POINT.fits(digits);
        boolean comma = NumberStyle.COMMA.fits(digits);
        return point || comma ? new Amount(sign, digits, unit, point, comma) : null;
    }

    /** Replaces full-width forms, and the minus signs of typesetters. */
    private static String withAsciiDigits(String text) {
        char[] chars = null;
        for (int i = 0; i < text.length(); i++) {
            char c = text.charAt(i);
            boolean fullWidth = c >= '\uFF01' && c <= '\uFF5E';
            if (fullWidth || c == '\u2212' || c == '\u2013') {
                chars = chars == null ? text.toCharArray() : chars;
                chars[i] = fullWidth ? (char) (c - '\uFF01' + '!') : '-';
            }
        }
        return chars == null ? text : new String(chars);
    }

    private static boolean isSign(char c) {
        return "()+-".indexOf(c) >= 0;
    }

    private static String signs(String affix) {
        StringBuilder signs = new StringBuilder();
        for (int i = 0; i < affix.length(); i++) {
            if (isSign(affix.charAt(i))) {
                signs.append(affix.charAt(i));
            }
        }
        return signs.toString();
    }

    /** Gives null if the text around the digits is no unit. Letters must stand apart, or {@code 4b} would be an amount. */
    private static @Nullable String unit(String before, String after) {
        String leading = withoutSigns(before);
        String trailing = withoutSigns(after);
        String unit = (leading + trailing).strip();
        if (unit.isEmpty()) {
            return unit;
        }
        if (leading.isBlank()) {
            boolean word =
                    CURRENCY_CODES.contains(unit) || MEASURE.matcher(unit).matches();
            return isSymbol(unit) || unit.equals("%") || (word && trailing.startsWith(" ")) ? unit : null;
        }
        boolean code = CURRENCY_CODES.contains(unit) && leading.endsWith(" ");
        return trailing.isBlank() && (code || isSymbol(unit)) ? unit : null;
    }

    private static String withoutSigns(String affix) {
        StringBuilder rest = new StringBuilder();
        for (int i = 0; i < affix.length(); i++) {
            char c = affix.charAt(i);
            if (!isSign(c)) {
                rest.append(Character.isSpaceChar(c) ? ' ' : c);
            }
        }
        return rest.toString();
    }

    private static boolean isSymbol(String unit) {
        return SYMBOL.matcher(unit).matches();
    }

    boolean hasCurrencySymbol() {
        return !unit.isEmpty() && isSymbol(unit);
    }

    boolean hasCurrencyCode() {
        return CURRENCY_CODES.contains(unit);
    }

    boolean isNegative() {
        return sign == Sign.MINUS || sign == Sign.ACCOUNTING;
    }

    /** Whether it has leading zeros, as a postcode may. */
    boolean isPadded() {
        return digits.length() > 1 && digits.charAt(0) == '0' && Cells.isDigit(digits.charAt(1));
    }

    boolean fits(NumberStyle style) {
        return style == NumberStyle.POINT ? point : comma;
    }

    /** The number in a style that it {@link #fits}, with nothing but a minus, digits, a point and an exponent. */
    String plain(NumberStyle style) {
        return (isNegative() ? "-" : "") + style.plain(digits);
    }
}
