package io.klaimflow.cli;

import io.klaimflow.cli.files.BadInput;
import io.klaimflow.cli.files.CsvFile;
import io.klaimflow.cli.files.JsonArray;
import io.klaimflow.cli.files.JsonLines;
import io.klaimflow.cli.files.TableOptions;
import io.klaimflow.cli.files.Text;
import io.klaimflow.cli.files.TupleReader;
import io.klaimflow.lang.syntax.Spelling;
import io.klaimflow.lang.value.Value;
import io.klaimflow.runtime.admin.SpaceAdmin;
import io.klaimflow.runtime.error.Refusal;
import java.util.ArrayList;
import java.util.Iterator;
import java.util.List;
import java.util.NoSuchElementException;
import java.util.Objects;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * The input files of one command. Each is read to its end when it is added, so that a bad line in any of them is found
 * before a store is touched.
 */
final class Inputs implements AutoCloseable {
    static final String STANDARD_INPUT = "-";

    private final Invocation invocation;
    private final InputOptions options;
    private final TableOptions tableOptions;
    private final ProgressBar progress;
    private final List<InputFile> open = new ArrayList<>();
    private final List<SpaceAdmin.Load> loads = new ArrayList<>();
    private final List<CsvFile> tables = new ArrayList<>();
    private boolean standardInputRead;

    Inputs(Invocation invocation, InputOptions options, boolean raw) {
        this.invocation = invocation;
        this.options = options;
        this.tableOptions = options.table(raw);
        this.progress = new ProgressBar(invocation.terminal());
    }

    void add(String space, String file) {
        String name = file.equals(STANDARD_INPUT) ? "standard input" : file;
        InputOptions.Format format = options.format(file);
        Text text = new Text(open(file, name)::open, options.charset());
        try {
            Supplier<TupleReader> readers =
                    switch (format) {
                        case JSONL -> () -> new JsonLines(text);
                        case JSON -> () -> new JsonArray(text);
                        case CSV, TSV -> survey(text, name, format == InputOptions.Format.TSV)::open;
                    };
            progress.begin("Checking");
            tuples(readers, name).forEachRemaining(tuple -> {});
            loads.add(new SpaceAdmin.Load(space, () -> tuples(readers, name)));
        } catch (BadInput e) {
            throw refusal(e, name);
        }
    }

    /** @throws Refusal if an option has applied to no file, and so is a mistake */
    List<SpaceAdmin.Load> loads() {
        if (tables.isEmpty() && options.describeATable()) {
            throw new Refusal(
                    "--no-header, --skip, --delimiter, --decimal and --types are for CSV and TSV input, and there is none");
        }
        List<String> names =
                tables.stream().flatMap(table -> table.names().stream()).toList();
        int widest =
                tables.stream().mapToInt(table -> table.names().size()).max().orElse(0);
        for (String column : tableOptions.namedTypes().keySet()) {
            boolean numbered = column.matches("[1-9]\\d{0,8}") && Integer.parseInt(column) <= widest;
            if (widest > 0 && !numbered && !names.contains(column)) {
                throw new Refusal("--types names '" + column + "', which is no column; "
                        + Spelling.hint(column, names, "use a name from the header, or a number from 1"));
            }
        }
        progress.begin("Loading");
        return loads;
    }

    private InputFile open(String file, String name) {
        boolean standard = file.equals(STANDARD_INPUT);
        if (standard && standardInputRead) {
            throw new Refusal("standard input can be loaded only once");
        }
        standardInputRead |= standard;
        InputFile input = standard
                ? InputFile.of(name, invocation.console().in(), progress)
                : InputFile.of(name, invocation.path(file), progress);
        open.add(input);
        return input;
    }

    private CsvFile survey(Text text, String name, boolean tabs) {
        progress.begin("Reading");
        CsvFile table = new CsvFile(text, tableOptions, tabs);
        tables.add(table);
        if (!table.names().isEmpty()) {
            invocation.terminal().say("Columns of " + name + ": " + table.layout());
        }
        table.warnings().forEach(warning -> invocation.terminal().say("warning: " + name + ": " + warning));
        return table;
    }

    /** A file can change after its check, so any pass may find a fault. */
    private static Iterator<List<Value>> tuples(Supplier<TupleReader> readers, String name) {
        return new Iterator<>() {
            private @Nullable TupleReader reader;
            private @Nullable List<Value> ahead;
            private boolean ended;

            @Override
            public boolean hasNext() {
                if (ahead == null && !ended) {
                    try {
                        reader = reader == null ? readers.get() : reader;
                        ahead = reader.read();
                    } catch (BadInput e) {
                        throw refusal(e, name);
                    }
                    ended = ahead == null;
                }
                return !ended;
            }

            @Override
            public List<Value> next() {
                if (!hasNext()) {
                    throw new NoSuchElementException();
                }
                List<Value> tuple = Objects.requireNonNull(ahead);
                ahead = null;
                return tuple;
            }
        };
    }

    private static Refusal refusal(BadInput fault, String name) {
        return new Refusal(fault.describe(name) + "\nNothing was loaded.");
    }

    @Override
    public void close() {
        progress.erase();
        open.forEach(InputFile::close);
    }
}
