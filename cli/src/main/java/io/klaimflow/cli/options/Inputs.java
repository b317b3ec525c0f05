package io.klaimflow.cli.options;

import io.klaimflow.cli.output.ProgressBar;
import io.klaimflow.cli.output.Terminal;
import io.klaimflow.files.BadInput;
import io.klaimflow.files.CsvFile;
import io.klaimflow.files.CsvOptions;
import io.klaimflow.files.JsonArrayReader;
import io.klaimflow.files.JsonLinesReader;
import io.klaimflow.files.TextSource;
import io.klaimflow.files.TupleReader;
import io.klaimflow.lang.syntax.Spelling;
import io.klaimflow.lang.value.Value;
import io.klaimflow.runtime.admin.SpaceAdmin;
import io.klaimflow.runtime.error.Refusal;
import java.util.ArrayList;
import java.util.Iterator;
import java.util.List;
import java.util.Objects;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * The input files of one command. Each is read to its end when it is added, so that a bad line in any of them is found
 * before a store is touched.
 */
public final class Inputs implements AutoCloseable {
    public static final String STANDARD_INPUT = "-";

    private final Terminal terminal;
    private final InputFormatOptions options;
    private final CsvOptions csvOptions;
    private final ProgressBar progress;
    private final List<InputFile> open = new ArrayList<>();
    private final List<SpaceAdmin.Load> loads = new ArrayList<>();
    private final List<CsvFile> csvFiles = new ArrayList<>();
    private boolean standardInputRead;

    public Inputs(Terminal terminal, InputFormatOptions options, boolean raw) {
        this.terminal = terminal;
        this.options = options;
        this.csvOptions = options.csv(raw);
        this.progress = new ProgressBar(terminal);
    }

    public void add(String space, String file) {
        String name = file.equals(STANDARD_INPUT) ? "standard input" : file;
        InputFormatOptions.Format format = options.format(file);
        TextSource text = new TextSource(open(file, name)::open, options.charset());
        Supplier<TupleReader> readers =
                switch (format) {
                    case JSONL -> () -> new JsonLinesReader(text);
                    case JSON -> () -> new JsonArrayReader(text);
                    case CSV, TSV -> profile(text, name, format == InputFormatOptions.Format.TSV)::open;
                };
        progress.begin("Checking");
        tuples(readers, name).forEachRemaining(tuple -> {});
        loads.add(new SpaceAdmin.Load(space, () -> tuples(readers, name)));
    }

    /** @throws Refusal if an option has applied to no file, and so is a mistake */
    public List<SpaceAdmin.Load> loads() {
        if (csvFiles.isEmpty() && options.hasCsvOptions()) {
            throw new Refusal(
                    "--no-header, --skip, --delimiter, --decimal and --types are for CSV and TSV input, and there is none");
        }
        List<String> names =
                csvFiles.stream().flatMap(csv -> csv.names().stream()).toList();
        int widest = csvFiles.stream().mapToInt(csv -> csv.names().size()).max().orElse(0);
        for (String column : csvOptions.namedTypes().keySet()) {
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
                ? InputFile.of(name, terminal.environment().in(), progress)
                : InputFile.of(name, terminal.environment().path(file), progress);
        open.add(input);
        return input;
    }

    private CsvFile profile(TextSource text, String name, boolean tabs) {
        progress.begin("Reading");
        CsvFile csv = reporting(name, () -> new CsvFile(text, csvOptions, tabs));
        csvFiles.add(csv);
        if (!csv.names().isEmpty()) {
            terminal.say("Columns of " + name + ": " + csv.layout());
        }
        csv.warnings().forEach(warning -> terminal.warn(name + ": " + warning));
        return csv;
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
