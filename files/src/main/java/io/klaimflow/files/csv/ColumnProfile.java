package io.klaimflow.files.csv;

import io.klaimflow.lang.value.Values;
import java.util.Comparator;
import java.util.EnumMap;
import java.util.Map;
import java.util.Objects;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** What kinds of cells one column has, how many of each, and where the first is. */
final class ColumnProfile {
    enum Trait {
        /** An {@link Amount}. Each cell that is not empty has this trait or one of the next three. */
        NUMBER,
        BOOL,
        /** Such as {@code n/a} or {@code #REF!}, which say nothing about the column's type. */
        PLACEHOLDER,
        WORD,
        /** A number or boolean without quotes, or with quotes that a delimiter inside it called for. */
        BARE,
        /** Nothing but digits, and perhaps a sign or a unit. */
        WHOLE,
        /** With a point or a comma. */
        MARKED,
        POINT_ONLY,
        COMMA_ONLY,
        /** Such as {@code 1,234}, whose value depends on the decimal mark. */
        UNCLEAR_COMMA,
        /** Such as {@code 1.234}. */
        UNCLEAR_POINT,
        /** Such as {@code 3,7} or {@code 1.200.300}, which may be a list or a version, unlike {@code 3,70}. */
        LIST_LIKE,
        /** With plain spaces between its digits, as in a telephone number. */
        SPACED,
        /** With leading zeros. */
        PADDED,
        /** A plus sign and many digits, or four bytes with points between them. */
        ADDRESS,
        PLUS,
        MINUS,
        /** With brackets, or a minus behind it. */
        ACCOUNTING,
        /** Such as {@code 100E10}: an exponent, but neither a decimal mark nor a sign that a code would lack. */
        SERIAL,
        /** Such as {@code 1e9}, which is {@link #SERIAL} too, but is how programmers write a number. */
        POWER,
        /** Such as {@code 1.23457E+11}, which is what a spreadsheet leaves of a long code. */
        ROUNDED,
        CURRENCY_SYMBOL,
        CURRENCY_CODE,
        /** With a unit that is no currency. */
        MEASURE,
        /** With another unit than an earlier cell. */
        OTHER_UNIT
    }

    record Sample(long line, String text) {}

    private static final Pattern PLACEHOLDER =
            Pattern.compile("(?i)[-\u2013\u2014?.]{1,3}|#?n[/.]?a\\.?|nan|null|nil|none|\\\\N|tbd|#[a-z/0]++[!?]|##++");
    private static final int LONGEST_PLACEHOLDER = 20;
    private static final Pattern IP_ADDRESS = Pattern.compile("[12]?\\d?\\d(?:\\.[012]\\d\\d){3}");
    private static final Pattern LIST_LIKE = Pattern.compile("\\d++,(?:\\d|\\d{3,}+)|[\\d.]++");
    private static final Pattern SERIAL = Pattern.compile("\\d++[eE]\\d++");
    private static final Pattern ROUNDED = Pattern.compile("\\d(?:[.,]\\d{1,5})?E\\+(?:1[1-9]|[2-9]\\d)");
    private static final int SHORTEST_TELEPHONE_NUMBER = 7;

    private static final class Tally {
        final Sample first;
        long count;

        Tally(Sample first) {
            this.first = first;
        }
    }

    private final Map<Trait, Tally> tallies = new EnumMap<>(Trait.class);
    private long filled;
    private String unit = "";

    /** @param amount what the cell is, if it is one */
    void add(long line, Row.Cell cell, @Nullable Amount amount, char delimiter) {
        String text = cell.text();
        Sample sample = new Sample(line, text);
        filled++;
        boolean bool = Cells.isBool(text);
        if (amount == null && !bool) {
            note(isPlaceholder(text) ? Trait.PLACEHOLDER : Trait.WORD, sample);
            return;
        }
        note(bool ? Trait.BOOL : Trait.NUMBER, sample);
        if (!cell.quoted() || text.indexOf(delimiter) >= 0) {
            note(Trait.BARE, sample);
        }
        if (amount != null) {
            addDigits(amount, sample);
            addSignAndUnit(amount, sample);
        }
    }

    private static boolean isPlaceholder(String text) {
        return text.length() <= LONGEST_PLACEHOLDER && PLACEHOLDER.matcher(text).matches();
    }

    private void addDigits(Amount amount, Sample sample) {
        String digits = amount.digits();
        if (amount.isPadded()) {
            note(Trait.PADDED, sample);
        }
        boolean marked = digits.indexOf('.') >= 0 || digits.indexOf(',') >= 0;
        boolean exponent = digits.indexOf('E') >= 0 || digits.indexOf('e') >= 0;
        if (exponent && SERIAL.matcher(digits).matches()) {
            note(Trait.SERIAL, sample);
            if (digits.charAt(1) == 'e') {
                note(Trait.POWER, sample);
            }
        } else if (exponent && ROUNDED.matcher(digits).matches()) {
            note(Trait.ROUNDED, sample);
        } else if (marked
                && !amount.point()
                && IP_ADDRESS.matcher(sample.text()).matches()) {
            note(Trait.ADDRESS, sample);
            return;
        } else if (marked || exponent) {
            note(Trait.MARKED, sample);
        } else {
            boolean telephone = amount.sign() == Amount.Sign.PLUS && digits.length() >= SHORTEST_TELEPHONE_NUMBER;
            note(telephone ? Trait.ADDRESS : Trait.WHOLE, sample);
            if (digits.indexOf(' ') >= 0) {
                note(Trait.SPACED, sample);
            }
        }
        if (marked && amount.point() && amount.comma()) {
            note(digits.indexOf(',') >= 0 ? Trait.UNCLEAR_COMMA : Trait.UNCLEAR_POINT, sample);
        } else if (marked && amount.point()) {
            note(Trait.POINT_ONLY, sample);
        } else if (marked) {
            note(Trait.COMMA_ONLY, sample);
            if (LIST_LIKE.matcher(digits).matches()) {
                note(Trait.LIST_LIKE, sample);
            }
        }
    }

    private void addSignAndUnit(Amount amount, Sample sample) {
        switch (amount.sign()) {
            case PLUS -> note(Trait.PLUS, sample);
            case MINUS -> note(Trait.MINUS, sample);
            case ACCOUNTING -> note(Trait.ACCOUNTING, sample);
            case NONE -> {}
        }
        if (amount.unit().isEmpty()) {
            return;
        }
        if (amount.hasCurrencySymbol()) {
            note(Trait.CURRENCY_SYMBOL, sample);
        } else {
            note(amount.hasCurrencyCode() ? Trait.CURRENCY_CODE : Trait.MEASURE, sample);
        }
        unit = unit.isEmpty() ? amount.unit() : unit;
        if (!unit.equals(amount.unit())) {
            note(Trait.OTHER_UNIT, sample);
        }
    }

    private void note(Trait trait, Sample sample) {
        Tally tally = tallies.get(trait);
        if (tally == null) {
            tally = new Tally(new Sample(sample.line(), Values.clip(sample.text(), 100)));
            tallies.put(trait, tally);
        }
        tally.count++;
    }

    /** The number of cells that are not empty. */
    long filled() {
        return filled;
    }

    long count(Trait trait) {
        Tally tally = tallies.get(trait);
        return tally == null ? 0 : tally.count;
    }

    boolean hasAny(Trait... traits) {
        return Stream.of(traits).anyMatch(tallies::containsKey);
    }

    /** The first cell with one of the traits, of which the column must {@link #hasAny have some}. */
    Sample first(Trait... traits) {
        return Stream.of(traits)
                .map(tallies::get)
                .filter(Objects::nonNull)
                .map(tally -> tally.first)
                .min(Comparator.comparingLong(Sample::line))
                .orElseThrow();
    }

    /** Whether the column is one of numbers that only this style explains. */
    boolean proves(NumberStyle style) {
        boolean point = style == NumberStyle.POINT;
        return !hasAny(Trait.WORD, Trait.PADDED, point ? Trait.COMMA_ONLY : Trait.POINT_ONLY)
                && hasAny(point ? Trait.POINT_ONLY : Trait.COMMA_ONLY);
    }
}
