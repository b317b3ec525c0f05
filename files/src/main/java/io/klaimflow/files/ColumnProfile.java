package io.klaimflow.files;

import io.klaimflow.lang.value.Values;
import java.util.Collections;
import java.util.Comparator;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** What the cells of one column have in common. */
final class ColumnProfile {
    private static final List<NumberStyle> NOTATIONS = List.of(NumberStyle.values());

    record Sample(long line, String text) {}

    private final Map<NumberStyle, Sample> firstMisfit = new EnumMap<>(NumberStyle.class);
    private @Nullable Sample firstComma;
    private @Nullable Sample firstPoint;
    private long filled;
    private long bools;
    private long numbers;
    private long quotedByChoice;
    private boolean bareNumber;

    void add(long line, Row.Cell cell, char delimiter) {
        String text = cell.text();
        if (text.isEmpty()) {
            return;
        }
        filled++;
        bools += Cells.isBool(text) ? 1 : 0;
        boolean byChoice = cell.quoted() && text.indexOf(delimiter) < 0;
        quotedByChoice += byChoice ? 1 : 0;
        boolean number = NumberStyle.PLAIN.fits(text) || NumberStyle.COMMA.fits(text) || NumberStyle.POINT.fits(text);
        if (number || isAmount(text)) {
            numbers++;
            bareNumber |= !byChoice;
        }
        if (number && firstComma == null && text.indexOf(',') >= 0) {
            firstComma = new Sample(line, text);
        }
        if (number && firstPoint == null && text.indexOf('.') >= 0) {
            firstPoint = new Sample(line, text);
        }
        for (NumberStyle notation : NOTATIONS) {
            if (!firstMisfit.containsKey(notation) && !notation.fits(text)) {
                firstMisfit.put(notation, new Sample(line, Values.clip(text, 100)));
            }
        }
    }

    /** Such as {@code $5} or {@code 5%}: a spreadsheet saves a number as it shows it. */
    private static boolean isAmount(String text) {
        char last = text.charAt(text.length() - 1);
        boolean unit = last == '%'
                || Character.getType(last) == Character.CURRENCY_SYMBOL
                || Character.getType(text.charAt(0)) == Character.CURRENCY_SYMBOL;
        return unit && text.chars().anyMatch(Character::isDigit) && text.chars().noneMatch(Character::isLetter);
    }

    boolean fits(NumberStyle notation) {
        return filled > 0 && !firstMisfit.containsKey(notation);
    }

    boolean allBools() {
        return filled > 0 && bools == filled;
    }

    /** Whether every cell has quotes that no delimiter inside it called for. */
    boolean allQuoted() {
        return filled > 0 && quotedByChoice == filled;
    }

    /** The first number with a comma. */
    @Nullable
    Sample comma() {
        return firstComma;
    }

    /** The first number with a point. */
    @Nullable
    Sample point() {
        return firstPoint;
    }

    /** Whether only a decimal comma explains the cells. */
    boolean provesComma() {
        return firstComma != null && fits(NumberStyle.COMMA) && !fits(NumberStyle.POINT);
    }

    boolean provesPoint() {
        return firstPoint != null && fits(NumberStyle.POINT) && !fits(NumberStyle.COMMA);
    }

    /** The first cell that is no number in a column of mostly numbers, unless it has leading zeros, as a postcode does. */
    @Nullable
    Sample outlier(NumberStyle notation, boolean quotesMatter) {
        if (2 * numbers < filled || (quotesMatter && !bareNumber)) {
            return null;
        }
        Sample outlier = firstMisfit.size() < NOTATIONS.size()
                ? firstMisfit.get(notation)
                : Collections.max(firstMisfit.values(), Comparator.comparingLong(Sample::line));
        return outlier == null || outlier.text().matches("0\\d+") ? null : outlier;
    }
}
