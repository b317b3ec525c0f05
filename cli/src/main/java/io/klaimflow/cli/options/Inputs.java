package io.klaimflow.cli.options;

import io.klaimflow.cli.output.ProgressBar;
import io.klaimflow.cli.output.Terminal;
import io.klaimflow.files.BadInput;
import io.klaimflow.files.JsonArrayReader;
import io.klaimflow.files.JsonLinesReader;
import io.klaimflow.files.TextSource;
import io.klaimflow.files.TupleReader;
import io.klaimflow.files.csv.Column;
import io.klaimflow.files.csv.ColumnType;
import io.klaimflow.files.csv.CsvFile;
import io.klaimflow.files.csv.CsvOptions;
import io.klaimflow.lang.syntax.Spelling;
import io.klaimflow.lang.value.Value;
import io.klaimflow.runtime.admin.ColumnsChanged;
import io.klaimflow.runtime.admin.SpaceAdmin;
import io.klaimflow.runtime.error.Refusal;
import io.klaimflow.runtime.model.SpaceColumn;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.function.Function;
import java.util.function.Supplier;
import java.util.function.ToLongFunction;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The input files of one command. All are read to their end first, so that a bad line is found before a store is changed. */
public final class Inputs implements AutoCloseable {
    public static final String STANDARD_INPUT = "-";

    private record Source(String space, String name, InputFormatOptions.Format format, TextSource text) {}

    private final Terminal terminal;
    private final InputFormatOptions options;
    private final CsvOptions csvOptions;
    private final ColumnLists picks;
    private final ProgressBar progress;
    private final List<InputFile> open = new ArrayList<>();
    private final List<Source> sources = new ArrayList<>();
    private final List<CsvFile> csvFiles = new ArrayList<>();
    private boolean standardInputRead;

    public Inputs(Terminal terminal, InputFormatOptions options, ColumnLists picks, boolean raw) {
        this.terminal = terminal;
        this.options = options;
        this.csvOptions = options.csv(raw);
        this.picks = picks;
        this.progress = new ProgressBar(terminal);
    }

    public void add(String space, String file) {
        String name = file.equals(STANDARD_INPUT) ? "standard input" : file;
        InputFormatOptions.Format format = options.format(file, !picks.of(space).isEmpty());
        sources.add(new Source(space, name, format, new TextSource(open(file, name)::open, options.charset())));
    }

    /**
     * Checks the files against the columns of their spaces and hands them over, again if another load changes those
     * in between.
     *
     * @return what {@code put} gives
     */
    public long load(SpaceAdmin spaces, ToLongFunction<List<SpaceAdmin.Load>> put) {
        while (true) {
            try {
                return put.applyAsLong(check(spaces::columns));
            } catch (ColumnsChanged e) {
                terminal.say("Reading again, since " + e.getMessage() + ".");
            }
        }
    }

    /** @param stored gives the columns that a space has */
    public List<SpaceAdmin.Load> check(Function<String, List<SpaceColumn>> stored) {
        csvFiles.clear();
        Map<String, List<SpaceColumn>> afterEarlierFiles = new HashMap<>();
        List<SpaceAdmin.Load> loads = new ArrayList<>();
        for (Source source : sources) {
            loads.add(
                    switch (source.format()) {
                        case JSONL -> checked(source, () -> new JsonLinesReader(source.text()), null);
                        case JSON -> checked(source, () -> new JsonArrayReader(source.text()), null);
                        case CSV, TSV -> checkedCsv(source, stored, afterEarlierFiles);
                    });
        }
        requireOptionsUsed();
        progress.begin("Loading");
        return loads;
    }

    /** Whether one of the files that were checked has all of these columns. */
    public boolean hasColumns(List<String> names) {
        return csvFiles.stream().anyMatch(csv -> names.stream().allMatch(csv::has));
    }

    private SpaceAdmin.Load checkedCsv(
            Source source,
            Function<String, List<SpaceColumn>> stored,
            Map<String, List<SpaceColumn>> afterEarlierFiles) {
        String space = source.space();
        boolean replaces = options.newColumns && !afterEarlierFiles.containsKey(space);
        List<SpaceColumn> before = afterEarlierFiles.computeIfAbsent(space, stored);
        List<Column> known =
                replaces ? List.of() : before.stream().map(Inputs::column).toList();
        boolean tabs = source.format() == InputFormatOptions.Format.TSV;
        progress.begin("Reading");
        CsvFile csv =
                reporting(source.name(), () -> new CsvFile(source.text(), csvOptions, tabs, picks.of(space), known));
        csvFiles.add(csv);
        csv.leftOut().forEach(lines -> terminal.say("Left out of " + source.name() + ": " + lines + "."));
        if (csv.columns().isEmpty()) {
            return checked(source, csv::open, null);
        }
        terminal.say("Columns of " + source.name() + ": " + csv.layout());
        List<SpaceColumn> after = !csv.hasHeader() && known.isEmpty()
                ? List.of()
                : csv.columns().stream()
                        .map(column ->
                                new SpaceColumn(column.name(), column.type().toString()))
                        .toList();
        afterEarlierFiles.put(space, after);
        return checked(source, csv::open, new SpaceAdmin.Columns(before, after));
    }

    private static Column column(SpaceColumn stored) {
        return new Column(
                stored.name(),
                OptionValues.choice("the stored type of column " + stored.name(), stored.type(), ColumnType.values()));
    }

    private SpaceAdmin.Load checked(
            Source source, Supplier<TupleReader> readers, SpaceAdmin.@Nullable Columns columns) {
        progress.begin("Checking");
        tuples(readers, source.name()).forEachRemaining(tuple -> {});
        return new SpaceAdmin.Load(source.space(), () -> tuples(readers, source.name()), columns);
    }

    /** An option that has applied to no file is a mistake. */
    private void requireOptionsUsed() {
        List<String> flags = options.csvFlags(!picks.isEmpty());
        if (csvFiles.isEmpty() && !flags.isEmpty()) {
            throw new Refusal(String.join(", ", flags) + (flags.size() == 1 ? " is" : " are")
                    + " for CSV and TSV input, and there is none");
        }
        List<String> names =
                csvFiles.stream().flatMap(csv -> csv.names().stream()).toList();
        for (String column : csvOptions.namedTypes().keySet()) {
            if (!names.isEmpty() && !hasColumns(List.of(column))) {
                throw new Refusal("--types names '" + column + "', which is no column; "
                        + Spelling.hint(column, names, "use a name from the header, or a number from 1"));
            }
        }
    }

    private InputFile open(String file, String name) {
        boolean standard = file.equals(STANDARD_INPUT);
        if (standard && standardInputRead) {
            throw new Refusal("standard input can be loaded only once");
        }
        standardInputRead |= standard;
        InputFile input = standard
                ? InputFile.of(name, terminal.environment().in(), progress)
                : InputFile.of(name, terminal.environment().path(file), progress);
        open.add(input);
        return input;
    }

    /** A file can change after it was checked, so every pass must be ready to report bad input. */
    private static Iterator<List<Value>> tuples(Supplier<TupleReader> readers, String name) {
        TupleReader reader = reporting(name, readers);
        Supplier<@Nullable List<Value>> next = () -> reporting(name, reader::read);
        return Stream.iterate(next.get(), Objects::nonNull, previous -> next.get())
                .iterator();
    }

    private static <T> T reporting(String name, Supplier<T> reading) {
        try {
            return reading.get();
        } catch (BadInput fault) {
            throw new Refusal(fault.describe(name) + "\nNothing was loaded.");
        }
    }

    @Override
    public void close() {
        terminal.eraseProgress();
        open.forEach(InputFile::close);
    }
}
