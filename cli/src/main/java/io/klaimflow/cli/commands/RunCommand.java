package io.klaimflow.cli.commands;

import io.klaimflow.api.internal.Naming;
import io.klaimflow.cli.options.ColumnLists;
import io.klaimflow.cli.options.ConsoleOptions;
import io.klaimflow.cli.options.InputFormatOptions;
import io.klaimflow.cli.options.Inputs;
import io.klaimflow.cli.options.OptionValues;
import io.klaimflow.cli.options.OutputOptions;
import io.klaimflow.cli.options.ProgramFile;
import io.klaimflow.cli.options.RunFlags;
import io.klaimflow.cli.output.ExitStatus;
import io.klaimflow.cli.output.Humanize;
import io.klaimflow.cli.output.RunReporter;
import io.klaimflow.cli.output.RunSummary;
import io.klaimflow.cli.output.Terminal;
import io.klaimflow.cli.output.TuplePrinter;
import io.klaimflow.lang.code.Locality;
import io.klaimflow.lang.code.Program;
import io.klaimflow.lang.syntax.Spelling;
import io.klaimflow.runtime.Run;
import io.klaimflow.runtime.RunOptions;
import io.klaimflow.runtime.admin.RemainingWork;
import io.klaimflow.runtime.admin.SpaceAdmin;
import io.klaimflow.runtime.engine.DirectEngine;
import io.klaimflow.runtime.error.Refusal;
import io.klaimflow.runtime.error.RunFailure;
import io.klaimflow.runtime.site.Sites;
import io.klaimflow.runtime.store.StoreException;
import io.klaimflow.storm.StormEngine;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.Function;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

@Command(description = "Run a program until it is stopped, or with --drain until nothing can move.")
final class RunCommand extends Subcommand {
    @Mixin
    ProgramFile source = new ProgramFile();

    @Mixin
    RunFlags flags = new RunFlags();

    @Mixin
    InputFormatOptions input = new InputFormatOptions();

    @Mixin
    OutputOptions output = new OutputOptions();

    @Option(
            names = "--columns",
            paramLabel = "[SPACE=]NAME,...",
            description = "With SPACE=, read only these columns of its CSV input. Without it, the header of a --print"
                    + " as CSV, TSV or a table, and else the same for every input. Repeats.")
    List<String> columns = new ArrayList<>();

    @Override
    @SuppressWarnings("try") // The console only has to be open.
    int run(Terminal terminal) {
        RunOptions options = flags.options();
        RunFlags.EngineKind engine = flags.engine();
        List<Map.Entry<String, String>> files = flags.loads.stream()
                .map(load -> OptionValues.pair("--load", "SPACE=FILE", load))
                .toList();
        ColumnLists lists =
                ColumnLists.parse(columns, files.stream().map(Map.Entry::getKey).toList());
        boolean forOutput = files.isEmpty() || (!flags.prints.isEmpty() && output.takesHeader(terminal));
        List<String> header = forOutput ? lists.plain() : List.of();
        Function<String, TuplePrinter> printers = output.printers(terminal, header);
        String name = source.name();
        Program program = source.compile(terminal);
        try (Sites sites = sites(terminal).forWriting();
                ConsoleOptions.Serving unused = flags.console ? flags.consoleOptions.serve(terminal, where) : null) {
            where.warnOfUndeclared(program, terminal);
            RunReporter reporter = new RunReporter(terminal, flags.trace);
            Run run = new Run(name, program, sites, options, reporter);
            run.validate();
            SpaceAdmin spaces = new SpaceAdmin(sites);
            flags.prints.forEach(space -> requireKnown("--print", space, program, spaces));
            try (Inputs inputs = new Inputs(terminal, input, forOutput ? lists.withoutPlain() : lists, output.raw)) {
                for (Map.Entry<String, String> file : files) {
                    requireKnown("--load", file.getKey(), program, spaces);
                    inputs.add(file.getKey(), file.getValue());
                }
                inputs.load(spaces, loads -> {
                    requireOneMeaning(header, inputs);
                    return loads.isEmpty() ? 0 : put(terminal, name, run, spaces, loads);
                });
            }

            reporter.startClock();
            RunSummary summary = new RunSummary(terminal, name, reporter);
            AtomicBoolean stopped = new AtomicBoolean();
            Runnable stop = () -> {
                if (!stopped.getAndSet(true)) {
                    terminal.say("Stopping.");
                }
                run.stop();
            };
            try {
                Runnable work =
                        () -> run.execute(engine == RunFlags.EngineKind.STORM ? new StormEngine() : new DirectEngine());
                terminal.stopRequests().during(stop, () -> reporter.showProgressDuring(work));
            } catch (RunFailure | StoreException | Refusal e) {
                summary.failed();
                throw e;
            }
            print(terminal, spaces, printers);
            if (stopped.get()) {
                summary.stopped();
            } else {
                summary.drained(RemainingWork.read(name, program, sites));
            }
            summary.missingFields(run.missingFields());
            return reporter.deadLetters() > 0 ? ExitStatus.DEAD_LETTERS : ExitStatus.DONE;
        }
    }

    /** In a pipe the same command would pick these columns, and what is loaded must not depend on where output goes. */
    private void requireOneMeaning(List<String> header, Inputs inputs) {
        if (!header.isEmpty() && output.isDefault() && inputs.hasColumns(header)) {
            throw new Refusal("--columns may name the header of --print or pick the columns of --load;"
                    + " add --format table for the header, or write --columns SPACE=NAME,... to pick");
        }
    }

    private static long put(Terminal terminal, String name, Run run, SpaceAdmin spaces, List<SpaceAdmin.Load> loads) {
        run.checkDeploy();
        List<SpaceAdmin.Load> skipped = new ArrayList<>();
        long added = spaces.putOnce(name, loads, skipped::add);
        skipped.forEach(load -> terminal.say("Skipped a --load of " + load.space()
                + ": the same tuples were loaded before, and no drain has ended since. 'klaim put' adds them again."));
        if (skipped.size() < loads.size()) {
            terminal.say("Loaded " + Humanize.count(added, "tuple") + ".");
        }
        return added;
    }

    /** A space that neither the program nor the store knows is a typing error. */
    private static void requireKnown(String option, String space, Program program, SpaceAdmin spaces) {
        Locality declared = program.localities().get(space);
        if (declared != null && !(declared.kind() instanceof Locality.Sql)) {
            throw new Refusal(option + " needs a locality of the kind sql, which '" + space + "' is not");
        }
        if (declared == null && !Naming.space(space).startsWith("~") && !spaces.exists(space)) {
            throw new Refusal(option + " names '" + space + "', which the program does not declare" + "; "
                    + Spelling.hint(space, program.localities().keySet(), "declare it with newloc"));
        }
    }

    private void print(Terminal terminal, SpaceAdmin spaces, Function<String, TuplePrinter> printers) {
        try {
            for (String space : flags.prints) {
                if (flags.prints.size() > 1) {
                    terminal.say(space + ":");
                }
                TuplePrinter printer = printers.apply(space);
                spaces.get(new SpaceAdmin.Query(space, null, Long.MAX_VALUE, false), printer);
                printer.finish();
            }
        } catch (Terminal.OutputClosed e) {
            // A closed pipe, as after `| head`, must not suppress the summary or change the exit status.
        }
    }
}
