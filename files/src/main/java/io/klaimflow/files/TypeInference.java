package io.klaimflow.files;

import io.klaimflow.lang.value.Values;
import java.util.List;
import java.util.Locale;
import java.util.function.Consumer;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** Infers the type of each CSV column. It refuses a number that can be read in two ways, such as 1,234. */
final class TypeInference {
    private final CsvProfile profile;
    private final CsvOptions options;
    /** A hint of decimal commas: spreadsheets use semicolons in locales where the comma is the decimal mark. */
    private final boolean semicolons;

    private final boolean commaProved;
    private final boolean pointProved;

    TypeInference(CsvProfile profile, CsvDialect dialect, CsvOptions options) {
        this.profile = profile;
        this.options = options;
        semicolons = dialect.delimiter() == ';';
        commaProved = profile.columns().stream().anyMatch(ColumnProfile::provesComma);
        pointProved = profile.columns().stream().anyMatch(ColumnProfile::provesPoint);
    }

    List<Column> columns(Consumer<String> warnings) {
        int width = profile.columns().size();
        int given = options.types().size();
        // Without a header, columns at the end that are always empty have not been counted.
        if (given > 0 && width > 0 && (given < width || (given > width && profile.header() != null))) {
            throw new BadInput("it has " + width + (width == 1 ? " column" : " columns") + ", but --types lists "
                    + given + "; to set only some, write --types COLUMN=TYPE");
        }
        return IntStream.range(0, width)
                .mapToObj(index -> column(index, warnings))
                .toList();
    }

    private Column column(int index, Consumer<String> warnings) {
        ColumnProfile cells = profile.columns().get(index);
        String number = String.valueOf(index + 1);
        Header header = profile.header();
        String name = header == null || header.name(index).isEmpty() ? number : header.name(index);
        ColumnType given = options.types().isEmpty()
                ? options.namedTypes().getOrDefault(name, options.namedTypes().getOrDefault(number, ColumnType.AUTO))
                : options.types().get(index);
        if (given == ColumnType.NUMBER || given == ColumnType.INT) {
            return new Column(name, given, notation(name, number, cells));
        }
        if (given != ColumnType.AUTO) {
            return new Column(name, given, NumberStyle.PLAIN);
        }
        if (profile.quotesMatter() && cells.allQuoted()) {
            return new Column(name, ColumnType.STRING, NumberStyle.PLAIN);
        }
        if (cells.allBools()) {
            return new Column(name, ColumnType.BOOL, NumberStyle.PLAIN);
        }
        NumberStyle notation = notation(name, number, cells);
        if (cells.fits(notation)) {
            return new Column(name, ColumnType.NUMBER, notation);
        }
        ColumnProfile.Sample outlier = cells.outlier(notation, profile.quotesMatter());
        if (outlier != null) {
            String remedy = "--types " + number + "=number insists on numbers";
            if (cells.fits(NumberStyle.POINT) || cells.fits(NumberStyle.COMMA)) {
                remedy = "--decimal " + (cells.fits(NumberStyle.POINT) && !commaProved ? "point" : "comma")
                        + " reads it as numbers";
            } else if (outlier.text().chars().noneMatch(Character::isDigit) && profile.startsAt(outlier.line())) {
                remedy = "--skip " + (outlier.line() - 1) + " starts the table at that line, " + remedy;
            }
            warnings.accept("column " + Column.label(name) + " is text, since line " + outlier.line() + " has "
                    + Cells.excerpt(outlier.text()) + "; " + remedy + ", and --types " + number + "=string keeps text");
        }
        return new Column(name, ColumnType.STRING, notation);
    }

    private NumberStyle notation(String name, String number, ColumnProfile cells) {
        if (options.notation() != null) {
            return options.notation();
        }
        ColumnProfile.Sample comma = cells.comma();
        if (comma != null
                && semicolons
                && commaProved
                && cells.fits(NumberStyle.COMMA)
                && (cells.provesComma() || !pointProved)) {
            return NumberStyle.COMMA;
        }
        if (comma != null && (cells.fits(NumberStyle.COMMA) || cells.fits(NumberStyle.POINT))) {
            throw unclear(name, number, cells, comma);
        }
        ColumnProfile.Sample point = cells.point();
        if (point != null
                && semicolons
                && cells.fits(NumberStyle.PLAIN)
                && cells.fits(NumberStyle.COMMA)
                && (commaProved || !pointProved)) {
            throw unclear(name, number, cells, point);
        }
        return NumberStyle.PLAIN;
    }

    private static BadInput unclear(String name, String number, ColumnProfile cells, ColumnProfile.Sample sample) {
        String readings = Stream.of(NumberStyle.POINT, NumberStyle.COMMA)
                .filter(cells::fits)
                .map(notation -> "--decimal " + notation.name().toLowerCase(Locale.ROOT) + " for "
                        + Values.clip(notation.plain(sample.text()), 40) + ", ")
                .collect(Collectors.joining());
        return new BadInput(
                sample.line(),
                "column " + Column.label(name) + ": " + Cells.excerpt(sample.text()) + " is not plainly a number; use "
                        + readings + "or --types " + number + "=string for text");
    }
}
