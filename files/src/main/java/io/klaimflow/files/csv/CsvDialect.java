package io.klaimflow.files.csv;

import io.klaimflow.files.BadInput;
import io.klaimflow.files.TextSource;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.Comparator;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Which lines of a file are its table, and what separates the cells. */
record CsvDialect(TextSource text, char delimiter, int skip, Set<Long> dropped, boolean raw) {
    private static final int SAMPLE_ROWS = 100;
    private static final Pattern EXCEL_HINT = Pattern.compile("sep=([^\"\\r\\n])[\\r\\n]");

    /** @param tabs whether the file is said to be TSV */
    static CsvDialect of(TextSource text, CsvOptions options, boolean tabs) {
        Matcher hint = EXCEL_HINT.matcher(beginning(text));
        boolean hinted = hint.lookingAt();
        int skip = Math.max(hinted ? 1 : 0, options.skip() == null ? 0 : options.skip());
        CsvDialect usual = new CsvDialect(text, tabs ? '\t' : ',', skip, options.dropped(), options.raw());
        CsvDialect found;
        if (options.delimiter() != null) {
            found = usual.with(options.delimiter());
        } else {
            found = hinted ? usual.with(hint.group(1).charAt(0)) : usual.bestOf(tabs ? "\t" : ",;\t");
        }
        return options.dropped().contains(CsvOptions.LAST_ROW) ? found.withoutLastRow() : found;
    }

    private CsvDialect withoutLastRow() {
        RowReader rows = new RowReader(text.open(), delimiter, skip, Set.of(), raw);
        long last = CsvOptions.LAST_ROW;
        for (Row row = rows.nextFilled(); row != null; row = rows.nextFilled()) {
            last = row.line();
        }
        Set<Long> lines = new HashSet<>(dropped);
        lines.add(last);
        return new CsvDialect(text, delimiter, skip, lines, raw);
    }

    CsvDialect startingAt(Row row) {
        return new CsvDialect(text, delimiter, Math.toIntExact(row.line() - 1), dropped, raw);
    }

    RowReader rows() {
        return new RowReader(text.open(), delimiter, skip, dropped, raw);
    }

    /** As {@code --delimiter} takes it. */
    String spelling() {
        return delimiter == '\t' ? "tab" : "'" + delimiter + "'";
    }

    private CsvDialect with(char other) {
        return new CsvDialect(text, other, skip, dropped, raw);
    }

    private CsvDialect bestOf(String candidates) {
        List<Fit> fits = fits(candidates);
        Fit best = fits.get(0);
        if (best.score() == 0) {
            Fit other = fits(",;\t|").get(0);
            if (other.everyRow()) {
                throw unclear(this, other.dialect());
            }
            return this;
        }
        if (fits.size() > 1 && fits.get(1).score() == best.score()) {
            throw unclear(best.dialect(), fits.get(1).dialect());
        }
        return best.dialect();
    }

    private static BadInput unclear(CsvDialect one, CsvDialect other) {
        return new BadInput("it is not clear what separates the cells; use --delimiter " + one.spelling()
                + " or --delimiter " + other.spelling());
    }

    /** The best comes first. */
    private List<Fit> fits(String candidates) {
        return candidates
                .chars()
                .mapToObj(candidate -> with((char) candidate).fit())
                .sorted(Comparator.comparingInt(Fit::score).reversed())
                .toList();
    }

    /** @param score grows with the rows that split into the same number of cells */
    private record Fit(CsvDialect dialect, int score, boolean everyRow) {}

    private Fit fit() {
        Map<Integer, Integer> scoreByWidth = new HashMap<>();
        int count = 0;
        try {
            RowReader rows = rows();
            for (Row row = rows.nextFilled(); row != null && count < SAMPLE_ROWS; row = rows.nextFilled()) {
                count++;
                // A quote in a bare cell is most often a quoted cell that the wrong delimiter has cut.
                boolean cut = row.cells().stream()
                        .anyMatch(cell -> !cell.quoted() && cell.text().contains("\""));
                scoreByWidth.merge(row.cells().size(), cut ? 1 : 2, Integer::sum);
            }
        } catch (BadInput e) {
            // The rows so far count. If this delimiter wins, reading the file reports the fault.
        }
        scoreByWidth.remove(1);
        int score = scoreByWidth.values().stream().reduce(0, Math::max);
        return new Fit(this, score, count > 1 && score == 2 * count);
    }

    private static String beginning(TextSource text) {
        char[] chars = new char["sep=;\n".length()];
        try {
            return new String(chars, 0, Math.max(0, text.open().read(chars)));
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }
}
