package io.klaimflow.lang.value;

import java.math.BigDecimal;
import java.math.BigInteger;

/** The one form that a number has. */
final class Decimals {
    /** Room for the longest number, padded with as many zeros again. Parsing takes quadratic time. */
    private static final int MAX_SPELLING = 2 * Limits.MAX_DIGITS;

    private static final int FEW_DIGITS = 40;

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
        BigDecimal stripped = number.scale() > 0 ? withoutTrailingZeros(number) : number;
        if (digits(stripped) > Limits.MAX_DIGITS) {
            throw Limits.tooManyDigits();
        }
        return stripped.scale() < 0 ? stripped.setScale(0) : stripped;
    }

    /** The JDK divides by ten once for each zero, which takes quadratic time, so long runs go by halves. */
    private static BigDecimal withoutTrailingZeros(BigDecimal number) {
        if (number.precision() <= FEW_DIGITS) {
            return number.stripTrailingZeros();
        }
        BigInteger digits = number.unscaledValue();
        int scale = number.scale();
        for (int zeros = Integer.highestOneBit(Math.min(scale, digits.getLowestSetBit())); zeros > 0; zeros /= 2) {
            BigInteger[] divided = digits.divideAndRemainder(BigInteger.TEN.pow(zeros));
            if (divided[1].signum() == 0) {
                digits = divided[0];
                scale -= zeros;
            }
        }
        return new BigDecimal(digits, scale);
    }

    /** The digits of the number when it is written without an exponent. */
    static long digits(BigDecimal number) {
        long scale = number.scale();
        return scale <= 0 ? number.precision() - scale : Math.max(number.precision(), scale + 1);
    }
}
