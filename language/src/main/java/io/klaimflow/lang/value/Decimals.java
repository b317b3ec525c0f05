package io.klaimflow.lang.value;

import java.math.BigDecimal;

/** The one form that a number has. */
final class Decimals {
    /** Room for the longest number, padded with as many zeros again. Parsing takes quadratic time. */
    private static final int MAX_SPELLING = 2 * Limits.MAX_DIGITS;

    private Decimals() {}

    static BigDecimal parse(String text) {
        if (text.length() > MAX_SPELLING) {
            throw Limits.tooManyDigits();
        }
        try {
            return new BigDecimal(text);
        } catch (NumberFormatException exponentOverflow) {
            throw Limits.tooManyDigits();
        }
    }

    static BigDecimal normalise(BigDecimal number) {
        if (number.signum() == 0) {
            return BigDecimal.ZERO;
        }
        BigDecimal stripped = number.scale() > 0 ? number.stripTrailingZeros() : number;
        if (digits(stripped) > Limits.MAX_DIGITS) {
            throw Limits.tooManyDigits();
        }
        return stripped.scale() < 0 ? stripped.setScale(0) : stripped;
    }

    /** The digits of the number when it is written without an exponent. */
    static long digits(BigDecimal number) {
        long scale = number.scale();
        return scale <= 0 ? number.precision() - scale : Math.max(number.precision(), scale + 1);
    }
}
