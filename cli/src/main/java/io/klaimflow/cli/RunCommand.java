package io.klaimflow.cli;

import io.klaimflow.lang.code.Locality;
import io.klaimflow.lang.code.Program;
import io.klaimflow.lang.syntax.Spelling;
import io.klaimflow.runtime.Refusal;
import io.klaimflow.runtime.Run;
import io.klaimflow.runtime.RunFailure;
import io.klaimflow.runtime.RunOptions;
import io.klaimflow.runtime.Sites;
import io.klaimflow.runtime.admin.Leftovers;
import io.klaimflow.runtime.admin.Tuples;
import io.klaimflow.runtime.engine.DirectEngine;
import io.klaimflow.runtime.engine.Engine;
import io.klaimflow.runtime.store.StoreException;
import io.klaimflow.storm.StormEngine;
import java.util.Map;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.Function;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;

@Command(description = "Run a program until it is stopped, or with --drain until nothing can move.")
final class RunCommand extends Action {
    @Mixin
    ProgramFile source = new ProgramFile();

    @Mixin
    RunFlags flags = new RunFlags();

    @Mixin
    InputOptions input = new InputOptions();

    @Mixin
    OutputOptions output = new OutputOptions();

    @Mixin
    SiteOptions where = new SiteOptions();

    @Override
    int run(Invocation invocation) {
        RunOptions options = flags.options();
        RunFlags.EngineKind engine = flags.engine();
        Function<String, TuplePrinter> printers = output.printers(invocation);
        String name = source.name();
        Program program = source.compile(invocation).orElse(null);
        if (program == null) {
            return Exit.REFUSED;
        }
        Terminal terminal = invocation.terminal();
        try (Sites sites = where.sites(invocation)) {
            where.warnOfUndeclared(program, terminal);
            Run.validate(name, program, sites, options);
            Tuples tuples = new Tuples(sites);
            flags.prints.forEach(space -> requireKnown("--print", space, program, tuples));
            load(invocation, program, tuples);

            Monitor monitor = new Monitor(terminal, flags.trace);
            Summary summary = new Summary(terminal, name, monitor);
            Run run = new Run(name, program, sites, options, monitor);
            AtomicBoolean stopped = new AtomicBoolean();
            Runnable stop = () -> {
                if (!stopped.getAndSet(true)) {
                    terminal.say("Stopping.");
                }
                run.stop();
            };
            try {
                invocation
                        .stopRequests()
                        .during(stop, () -> monitor.showProgressDuring(() -> run.execute(engine(engine))));
            } catch (RunFailure | StoreException e) {
                summary.failed();
                throw e;
            }
            print(invocation, tuples, printers);
            if (stopped.get()) {
                summary.stopped();
            } else {
                summary.drained(Leftovers.read(name, program, sites));
            }
            return monitor.deadLetters() > 0 ? Exit.DEAD_LETTERS : Exit.DONE;
        }
    }

    private static Engine engine(RunFlags.EngineKind kind) {
        return kind == RunFlags.EngineKind.STORM ? new StormEngine() : new DirectEngine();
    }

    private void load(Invocation invocation, Program program, Tuples tuples) {
        try (Inputs inputs = new Inputs(invocation, input, output.raw)) {
            for (String load : flags.loads) {
                Map.Entry<String, String> pair = Arguments.pair("--load", "SPACE=FILE", load);
                requireKnown("--load", pair.getKey(), program, tuples);
                inputs.add(pair.getKey(), pair.getValue());
            }
            if (!inputs.loads().isEmpty()) {
                invocation.terminal().say("Loaded " + Words.count(tuples.put(inputs.loads()), "tuple") + ".");
            }
        }
    }

    /** A space that neither the program nor the store knows is a typing error. */
    private static void requireKnown(String option, String space, Program program, Tuples tuples) {
        Locality declared = program.localities().get(space);
        if (declared != null && !(declared.kind() instanceof Locality.Sql)) {
            throw new Refusal(option + " needs a locality of the kind sql, which '" + space + "' is not");
        }
        if (declared == null && !Arguments.space(space).startsWith("~") && !tuples.exists(space)) {
            throw new Refusal(option + " names '" + space + "', which the program does not declare" + "; "
                    + Spelling.hint(space, program.localities().keySet(), "declare it with newloc"));
        }
    }

    private void print(Invocation invocation, Tuples tuples, Function<String, TuplePrinter> printers) {
        try {
            for (String space : flags.prints) {
                if (flags.prints.size() > 1) {
                    invocation.terminal().say(space + ":");
                }
                TuplePrinter printer = printers.apply(space);
                tuples.get(new Tuples.Query(space, null, Long.MAX_VALUE, false), printer);
                printer.finish();
            }
        } catch (Terminal.OutputClosed e) {
            // The reader has seen enough. The summary and the exit status are still owed.
        }
    }
}
