package io.klaimflow.cli.files;

import io.klaimflow.lang.value.Values;
import java.util.List;
import java.util.Locale;
import java.util.function.Consumer;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** Gives each column of a surveyed table its type. Where a number can be read in two ways, it asks. */
final class Typing {
    private final Survey survey;
    private final TableOptions options;
    /** Spreadsheets separate cells so where the comma is the decimal mark. */
    private final boolean semicolons;

    private final boolean commaProved;
    private final boolean pointProved;

    Typing(Survey survey, Dialect dialect, TableOptions options) {
        this.survey = survey;
        this.options = options;
        semicolons = dialect.delimiter() == ';';
        commaProved = survey.columns().stream().anyMatch(ColumnSurvey::provesComma);
        pointProved = survey.columns().stream().anyMatch(ColumnSurvey::provesPoint);
    }

    List<Column> columns(Consumer<String> warnings) {
        int width = survey.columns().size();
        int given = options.types().size();
        // Without a header, columns at the end that are always empty have not been counted.
        if (given > 0 && width > 0 && (given < width || (given > width && survey.header() != null))) {
            throw new BadInput("it has " + width + (width == 1 ? " column" : " columns") + ", but --types lists "
                    + given + "; to set only some, write --types COLUMN=TYPE");
        }
        return IntStream.range(0, width)
                .mapToObj(index -> column(index, warnings))
                .toList();
    }

    private Column column(int index, Consumer<String> warnings) {
        ColumnSurvey cells = survey.columns().get(index);
        String number = String.valueOf(index + 1);
        Header header = survey.header();
        String name = header == null || header.name(index).isEmpty() ? number : header.name(index);
        ColumnType given = options.types().isEmpty()
                ? options.namedTypes().getOrDefault(name, options.namedTypes().getOrDefault(number, ColumnType.AUTO))
                : options.types().get(index);
        if (given == ColumnType.NUMBER || given == ColumnType.INT) {
            return new Column(name, given, notation(name, number, cells));
        }
        if (given != ColumnType.AUTO) {
            return new Column(name, given, Notation.PLAIN);
        }
        if (survey.quotesMatter() && cells.allQuoted()) {
            return new Column(name, ColumnType.STRING, Notation.PLAIN);
        }
        if (cells.allBools()) {
            return new Column(name, ColumnType.BOOL, Notation.PLAIN);
        }
        Notation notation = notation(name, number, cells);
        if (cells.fits(notation)) {
            return new Column(name, ColumnType.NUMBER, notation);
        }
        ColumnSurvey.Sample spoiler = cells.spoiler(notation, survey.quotesMatter());
        if (spoiler != null) {
            String remedy = "--types " + number + "=number insists on numbers";
            if (cells.fits(Notation.POINT) || cells.fits(Notation.COMMA)) {
                remedy = "--decimal " + (cells.fits(Notation.POINT) && !commaProved ? "point" : "comma")
                        + " reads it as numbers";
            } else if (spoiler.text().chars().noneMatch(Character::isDigit) && survey.startsAt(spoiler.line())) {
                remedy = "--skip " + (spoiler.line() - 1) + " starts the table at that line, " + remedy;
            }
            warnings.accept("column " + Column.label(name) + " is text, since line " + spoiler.line() + " has "
                    + Cells.excerpt(spoiler.text()) + "; " + remedy + ", and --types " + number + "=string keeps text");
        }
        return new Column(name, ColumnType.STRING, notation);
    }

    private Notation notation(String name, String number, ColumnSurvey cells) {
        if (options.notation() != null) {
            return options.notation();
        }
        ColumnSurvey.Sample comma = cells.comma();
        if (comma != null
                && semicolons
                && commaProved
                && cells.fits(Notation.COMMA)
                && (cells.provesComma() || !pointProved)) {
            return Notation.COMMA;
        }
        if (comma != null && (cells.fits(Notation.COMMA) || cells.fits(Notation.POINT))) {
            throw unclear(name, number, cells, comma);
        }
        ColumnSurvey.Sample point = cells.point();
        if (point != null
                && semicolons
                && cells.fits(Notation.PLAIN)
                && cells.fits(Notation.COMMA)
                && (commaProved || !pointProved)) {
            throw unclear(name, number, cells, point);
        }
        return Notation.PLAIN;
    }

    private static BadInput unclear(String name, String number, ColumnSurvey cells, ColumnSurvey.Sample sample) {
        String readings = Stream.of(Notation.POINT, Notation.COMMA)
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
