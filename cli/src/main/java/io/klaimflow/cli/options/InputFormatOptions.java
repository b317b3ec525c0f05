package io.klaimflow.cli.options;

import io.klaimflow.files.csv.ColumnType;
import io.klaimflow.files.csv.CsvOptions;
import io.klaimflow.files.csv.NumberStyle;
import io.klaimflow.runtime.error.Refusal;
import java.nio.charset.Charset;
import java.nio.charset.StandardCharsets;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Option;

/** How input files are read. */
public final class InputFormatOptions {
    enum Format {
        JSONL,
        JSON,
        CSV,
        TSV
    }

    @Option(
            names = "--input-format",
            paramLabel = "jsonl|json|csv|tsv",
            description = "Default: by the file's extension, else jsonl.")
    @Nullable
    public String format;

    @Option(
            names = "--encoding",
            paramLabel = "NAME",
            description = "Of the input, such as windows-1252. Default: UTF-8.")
    @Nullable
    String encoding;

    @Option(names = "--no-header", description = "The first row of a CSV input is data.")
    boolean noHeader;

    @Option(names = "--header", description = "The first row of a CSV input is its header, though it looks like data.")
    boolean header;

    @Option(
            names = "--skip",
            paramLabel = "N",
            description = "Leave out the first N lines of a CSV input, such as a title.")
    @Nullable
    String skip;

    @Option(
            names = "--drop-lines",
            paramLabel = "LINE|last,...",
            description = "Leave out the rows of a CSV input that begin on these lines, such as totals.")
    List<String> dropLines = new ArrayList<>();

    @Option(names = "--all-rows", description = "Load the rows of a CSV input that look like totals, units or notes.")
    boolean allRows;

    @Option(
            names = "--delimiter",
            paramLabel = "CHAR|tab",
            description = "Of a CSV input. Default: comma, semicolon or tab, as found.")
    @Nullable
    String delimiter;

    @Option(
            names = "--decimal",
            paramLabel = "point|comma",
            description = "A CSV input writes numbers as 1,234.5 or as 1.234,5.")
    @Nullable
    String decimal;

    @Option(
            names = "--null",
            paramLabel = "TEXT",
            description = "A CSV cell with this text, such as n/a, is null. Repeats.")
    List<String> nulls = new ArrayList<>();

    @Option(
            names = "--types",
            paramLabel = "[COLUMN=]TYPE,...",
            description = "Of a CSV input's columns: string, number, int, bool, json or auto.")
    List<String> types = new ArrayList<>();

    @Option(names = "--new-columns", description = "Give the space the columns of this CSV input, in place of its own.")
    boolean newColumns;

    /** The flags that have been given and make sense only for CSV and TSV. */
    List<String> csvFlags(boolean picks) {
        return Stream.of(
                        Map.entry("--no-header", noHeader),
                        Map.entry("--header", header),
                        Map.entry("--skip", skip != null),
                        Map.entry("--drop-lines", !dropLines.isEmpty()),
                        Map.entry("--all-rows", allRows),
                        Map.entry("--delimiter", delimiter != null),
                        Map.entry("--decimal", decimal != null),
                        Map.entry("--null", !nulls.isEmpty()),
                        Map.entry("--types", !types.isEmpty()),
                        Map.entry("--columns", picks),
                        Map.entry("--new-columns", newColumns))
                .filter(Map.Entry::getValue)
                .map(Map.Entry::getKey)
                .toList();
    }

    /** @param picks whether --columns applies to the file */
    Format format(String file, boolean picks) {
        if (format != null) {
            return OptionValues.choice("--input-format", format, Format.values());
        }
        return switch (file.substring(Math.max(0, file.lastIndexOf('.'))).toLowerCase(Locale.ROOT)) {
            case ".jsonl", ".ndjson" -> Format.JSONL;
            case ".json" -> Format.JSON;
            case ".csv" -> Format.CSV;
            case ".tsv", ".tab" -> Format.TSV;
            case ".xlsx", ".xls", ".ods" -> throw new Refusal(file + " is a workbook; save its sheet as CSV");
            default -> csvFlags(picks).isEmpty() ? Format.JSONL : Format.CSV;
        };
    }

    Charset charset() {
        try {
            return encoding == null ? StandardCharsets.UTF_8 : Charset.forName(encoding);
        } catch (IllegalArgumentException e) {
            throw new Refusal(
                    "--encoding needs a name such as UTF-8, UTF-16, windows-1252 or Shift_JIS, not '" + encoding + "'");
        }
    }

    CsvOptions csv(boolean raw) {
        List<ColumnType> listed = new ArrayList<>();
        Map<String, ColumnType> named = new LinkedHashMap<>();
        for (String entry : entries(types).toList()) {
            int equals = entry.lastIndexOf('=');
            ColumnType type = OptionValues.choice(
                    "a type in --types", entry.substring(equals + 1).strip(), ColumnType.values());
            if (equals < 0) {
                listed.add(type);
            } else {
                named.put(entry.substring(0, equals).strip(), type);
            }
        }
        if (!listed.isEmpty() && !named.isEmpty()) {
            throw new Refusal("--types takes either a type for each column, or COLUMN=TYPE for some");
        }
        return new CsvOptions(
                firstRow(),
                skip == null ? null : (int) OptionValues.number("--skip", skip, 0, 1_000_000),
                entries(dropLines).map(InputFormatOptions::line).collect(Collectors.toSet()),
                allRows,
                delimiter == null ? null : character(delimiter),
                decimal == null ? null : OptionValues.choice("--decimal", decimal, NumberStyle.values()),
                Set.copyOf(nulls),
                listed,
                named,
                raw);
    }

    private CsvOptions.FirstRow firstRow() {
        if (header && noHeader) {
            throw new Refusal("--header and --no-header contradict each other");
        }
        if (noHeader) {
            return CsvOptions.FirstRow.DATA;
        }
        return header ? CsvOptions.FirstRow.HEADER : CsvOptions.FirstRow.PRESUMED_HEADER;
    }

    private static Stream<String> entries(List<String> lists) {
        return lists.stream().flatMap(list -> Stream.of(list.split(",", -1)));
    }

    private static long line(String given) {
        return given.equals("last")
                ? CsvOptions.LAST_ROW
                : OptionValues.number("--drop-lines", given, 1, Long.MAX_VALUE);
    }

    private static char character(String given) {
        if (given.equals("tab") || given.equals("\\t")) {
            return '\t';
        }
        if (given.length() != 1 || "\"\r\n".contains(given)) {
            throw new Refusal(
                    "--delimiter needs tab, or one character that is no quote or line end, not '" + given + "'");
        }
        return given.charAt(0);
    }
}
