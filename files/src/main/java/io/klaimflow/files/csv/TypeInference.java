package io.klaimflow.files.csv;

import static io.klaimflow.files.csv.ColumnProfile.Trait.ACCOUNTING;
import static io.klaimflow.files.csv.ColumnProfile.Trait.ADDRESS;
import static io.klaimflow.files.csv.ColumnProfile.Trait.BARE;
import static io.klaimflow.files.csv.ColumnProfile.Trait.BOOL;
import static io.klaimflow.files.csv.ColumnProfile.Trait.COMMA_ONLY;
import static io.klaimflow.files.csv.ColumnProfile.Trait.CURRENCY_CODE;
import static io.klaimflow.files.csv.ColumnProfile.Trait.CURRENCY_SYMBOL;
import static io.klaimflow.files.csv.ColumnProfile.Trait.LIST_LIKE;
import static io.klaimflow.files.csv.ColumnProfile.Trait.MARKED;
import static io.klaimflow.files.csv.ColumnProfile.Trait.MEASURE;
import static io.klaimflow.files.csv.ColumnProfile.Trait.MINUS;
import static io.klaimflow.files.csv.ColumnProfile.Trait.NUMBER;
import static io.klaimflow.files.csv.ColumnProfile.Trait.OTHER_UNIT;
import static io.klaimflow.files.csv.ColumnProfile.Trait.PADDED;
import static io.klaimflow.files.csv.ColumnProfile.Trait.PLACEHOLDER;
import static io.klaimflow.files.csv.ColumnProfile.Trait.PLUS;
import static io.klaimflow.files.csv.ColumnProfile.Trait.POINT_ONLY;
import static io.klaimflow.files.csv.ColumnProfile.Trait.POWER;
import static io.klaimflow.files.csv.ColumnProfile.Trait.ROUNDED;
import static io.klaimflow.files.csv.ColumnProfile.Trait.SERIAL;
import static io.klaimflow.files.csv.ColumnProfile.Trait.SPACED;
import static io.klaimflow.files.csv.ColumnProfile.Trait.UNCLEAR_COMMA;
import static io.klaimflow.files.csv.ColumnProfile.Trait.UNCLEAR_POINT;
import static io.klaimflow.files.csv.ColumnProfile.Trait.WHOLE;
import static io.klaimflow.files.csv.ColumnProfile.Trait.WORD;

import io.klaimflow.files.BadInput;
import io.klaimflow.files.csv.ColumnProfile.Sample;
import io.klaimflow.files.csv.ColumnProfile.Trait;
import io.klaimflow.lang.value.Values;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** Decides the type of each column and the style of its numbers, and refuses cells that can be read in two ways. */
final class TypeInference {
    private final CsvProfile profile;
    private final CsvOptions options;
    private final char delimiter;
    private final boolean commaProved;
    private final boolean pointProved;

    TypeInference(CsvProfile profile, CsvDialect dialect, CsvOptions options) {
        this.profile = profile;
        this.options = options;
        delimiter = dialect.delimiter();
        commaProved = profile.columns().stream().anyMatch(cells -> cells.proves(NumberStyle.COMMA));
        pointProved = profile.columns().stream().anyMatch(cells -> cells.proves(NumberStyle.POINT));
    }

    /**
     * @param known the column as the space has it, or with the type {@code AUTO}
     * @param given the type that the user asks for, or {@code AUTO}
     */
    FieldReader reader(int index, Column known, ColumnType given) {
        return new Decision(index, known).reader(given);
    }

    /** About one column. */
    private final class Decision {
        private final int index;
        private final Column known;
        private final boolean inherited;
        private final ColumnProfile cells;
        /** Whether some cell is plainly an amount, so that the others are no codes. */
        private final boolean amounts;

        Decision(int index, Column known) {
            this.index = index;
            this.known = known;
            inherited = known.type() != ColumnType.AUTO;
            cells = profile.column(index);
            amounts = cells.hasAny(MARKED, MINUS, CURRENCY_SYMBOL);
        }

        FieldReader reader(ColumnType given) {
            ColumnType type = inherited ? known.type() : given;
            if (given != ColumnType.AUTO && given != type && !(given.isNumeric() && type.isNumeric())) {
                throw new BadInput("--types makes column " + Column.label(known.name()) + " " + given
                        + ", but the space has it as " + type + "; " + ColumnMatcher.REPLACE);
            }
            type = type == ColumnType.AUTO ? infer() : type;
            boolean vouched = given != ColumnType.AUTO;
            if (type.isNumeric() && !vouched) {
                refuseOtherThanNumbers();
                refuseDoubtfulNumbers();
            }
            NumberStyle notation = type.isNumeric() ? notation(vouched) : NumberStyle.POINT;
            return new FieldReader(index, new Column(known.name(), type), notation, inherited);
        }

        private ColumnType infer() {
            long numbers = cells.count(NUMBER);
            long bools = cells.count(BOOL);
            if (cells.filled() == 0) {
                return ColumnType.AUTO;
            }
            if (Math.max(numbers, bools) < Math.max(1, cells.count(WORD)) || areCodes() || areQuotedText()) {
                return ColumnType.STRING;
            }
            if (bools <= numbers) {
                return ColumnType.NUMBER;
            }
            if (bools < cells.filled()) {
                throw outlier("true or false", NUMBER, PLACEHOLDER, WORD);
            }
            return ColumnType.BOOL;
        }

        /** Postcodes, telephone numbers, or quantities that mean nothing without their various units. */
        private boolean areCodes() {
            return (cells.hasAny(PADDED, ADDRESS) && !amounts)
                    || (cells.hasAny(OTHER_UNIT) && cells.count(MEASURE) == cells.count(NUMBER));
        }

        /** Quotes mark a string in an export of ours, but banks put them around amounts. */
        private boolean areQuotedText() {
            if (!profile.quotesMatter() || cells.hasAny(BARE)) {
                return false;
            }
            // Our exports guard a leading sign unless they are raw, and have no semicolons.
            if (cells.hasAny(MARKED) && (delimiter == ';' || (cells.hasAny(MINUS, PLUS) && !options.raw()))) {
                return false;
            }
            if (cells.hasAny(MARKED, CURRENCY_SYMBOL) && options.notation() != null) {
                return false;
            }
            if (cells.hasAny(MARKED, CURRENCY_SYMBOL)) {
                throw doubt("is in quotes, so it may be text", MARKED, CURRENCY_SYMBOL);
            }
            return true;
        }

        private void refuseOtherThanNumbers() {
            if (cells.count(NUMBER) < cells.filled()) {
                throw outlier("a number", BOOL, PLACEHOLDER, WORD);
            }
        }

        private void refuseDoubtfulNumbers() {
            if (cells.hasAny(PADDED)) {
                throw doubt("has leading zeros, which a number would lose", PADDED);
            }
            if (cells.hasAny(OTHER_UNIT)) {
                throw doubt("has another unit than the cells above it", OTHER_UNIT);
            }
            if (cells.hasAny(MEASURE) || (cells.hasAny(CURRENCY_CODE) && !amounts && !inherited)) {
                throw doubt("has a unit, which a number would lose", MEASURE, CURRENCY_CODE);
            }
            boolean onlyPowers = cells.count(POWER) == cells.count(SERIAL) && !cells.hasAny(WHOLE);
            if (cells.hasAny(SERIAL) && !cells.hasAny(MARKED) && !onlyPowers) {
                throw doubt("may be a code, or a number with an exponent", SERIAL);
            }
            if (cells.hasAny(ROUNDED) && !cells.hasAny(MARKED)) {
                throw doubt("may be a long code whose last digits a spreadsheet has dropped", ROUNDED);
            }
            if (cells.hasAny(ADDRESS) && !amounts) {
                throw doubt("may be a telephone number or an address", ADDRESS);
            }
            if (amounts || inherited) {
                return;
            }
            if (cells.hasAny(PLUS) || (cells.hasAny(SPACED) && options.notation() == null)) {
                throw doubt("may be a code or a number", PLUS, SPACED);
            }
            if (cells.hasAny(ACCOUNTING) && cells.count(ACCOUNTING) == cells.filled()) {
                throw doubt("may be a label or a negative number", ACCOUNTING);
            }
        }

        /** @param vouched whether the user has said that the cells are numbers */
        private NumberStyle notation(boolean vouched) {
            if (options.notation() != null) {
                return options.notation();
            }
            if (cells.hasAny(POINT_ONLY) && cells.hasAny(COMMA_ONLY)) {
                Sample point = cells.first(POINT_ONLY);
                throw refusal(
                        cells.first(COMMA_ONLY),
                        "has another decimal mark than " + Cells.excerpt(point.text()) + " on line " + point.line()
                                + "; mend one of them, or use " + asText());
            }
            if (cells.hasAny(COMMA_ONLY)) {
                boolean lists = cells.count(LIST_LIKE) == cells.count(COMMA_ONLY)
                        && !cells.hasAny(MINUS, PLUS, ACCOUNTING, CURRENCY_SYMBOL, CURRENCY_CODE);
                if (lists && delimiter == ',' && !vouched && !inherited) {
                    throw unclear(cells.first(COMMA_ONLY));
                }
                return NumberStyle.COMMA;
            }
            return cells.hasAny(UNCLEAR_COMMA, UNCLEAR_POINT) && !cells.hasAny(POINT_ONLY)
                    ? notationOfOtherColumns()
                    : NumberStyle.POINT;
        }

        /** Spreadsheets use semicolons in the locales where the comma is the decimal mark. */
        private NumberStyle notationOfOtherColumns() {
            boolean comma = cells.hasAny(UNCLEAR_COMMA);
            boolean semicolons = delimiter == ';';
            // A point is presumed to be the decimal mark, but a mark between thousands has to be shown to be one.
            if (!commaProved && (comma ? pointProved && !semicolons : pointProved || !semicolons)) {
                return NumberStyle.POINT;
            }
            if (comma && semicolons && commaProved && !pointProved) {
                return NumberStyle.COMMA;
            }
            throw unclear(cells.first(UNCLEAR_COMMA, UNCLEAR_POINT));
        }

        private BadInput unclear(Sample sample) {
            Amount amount = Amount.parse(sample.text());
            String readings = amount == null
                    ? "--decimal, "
                    : Stream.of(NumberStyle.values())
                            .filter(amount::fits)
                            .map(style -> "--decimal " + style + " for " + Values.clip(amount.plain(style), 40) + ", ")
                            .collect(Collectors.joining());
            return refusal(sample, "is not plainly a number; use " + readings + "or " + asText());
        }

        private BadInput outlier(String what, Trait... traits) {
            Sample sample = cells.first(traits);
            return refusal(
                    sample,
                    "is not " + what + (inherited ? ", as the space's column needs" : ", unlike other cells")
                            + "\nIf it stands for no value, name it in --null. If its row is no data, use --drop-lines "
                            + sample.line() + ". Or use " + asText() + ".");
        }

        private BadInput doubt(String reason, Trait... traits) {
            return refusal(
                    cells.first(traits),
                    reason + "; use --types " + (index + 1) + "=number for numbers, or " + asText());
        }

        private String asText() {
            return "--types " + (index + 1) + "=string " + (inherited ? "with --new-columns " : "") + "for text";
        }

        private BadInput refusal(Sample sample, String reason) {
            return new BadInput(
                    sample.line(),
                    "column " + Column.label(profile.name(index)) + ": " + Cells.excerpt(sample.text()) + " " + reason);
        }
    }
}
