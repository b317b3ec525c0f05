package io.klaimflow.cli;

import io.klaimflow.api.KlaimException;
import io.klaimflow.api.internal.Client;
import io.klaimflow.api.internal.CompiledProgram;
import io.klaimflow.api.internal.Naming;
import io.klaimflow.api.internal.ProgramRun;
import io.klaimflow.lang.code.Locality;
import io.klaimflow.lang.code.Program;
import io.klaimflow.lang.syntax.Spelling;
import io.klaimflow.runtime.RunOptions;
import io.klaimflow.runtime.admin.SpaceAdmin;
import io.klaimflow.runtime.engine.DirectEngine;
import io.klaimflow.runtime.engine.Engine;
import io.klaimflow.runtime.error.Refusal;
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
    @SuppressWarnings("try") // The console only has to be open.
    int run(Invocation invocation) {
        RunOptions options = flags.options();
        RunFlags.EngineKind engine = flags.engine();
        Function<String, TuplePrinter> printers = output.printers(invocation);
        String name = source.name();
        CompiledProgram program = source.load(invocation).orElse(null);
        if (program == null) {
            return Exit.REFUSED;
        }
        Terminal terminal = invocation.terminal();
        try (Client klaim = new Client(where.sites(invocation).forWriting());
                ConsoleOptions.Serving unused = flags.console ? flags.consoleOptions.serve(invocation, where) : null) {
            where.warnOfUndeclared(program.code(), terminal);
            klaim.validate(program, options);
            flags.prints.forEach(space -> requireKnown("--print", space, program.code(), klaim));
            load(invocation, program.code(), klaim);

            Monitor monitor = new Monitor(terminal, flags.trace);
            Summary summary = new Summary(terminal, name, monitor);
            ProgramRun run = klaim.prepare(program, options, monitor);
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
                        .during(stop, () -> monitor.showProgressDuring(() -> execute(run, engine(engine))));
            } catch (KlaimException e) {
                summary.failed();
                throw e;
            }
            print(invocation, klaim, printers);
            if (stopped.get()) {
                summary.stopped();
            } else {
                summary.drained(run.leftovers());
            }
            return monitor.deadLetters() > 0 ? Exit.DEAD_LETTERS : Exit.DONE;
        }
    }

    private static void execute(ProgramRun run, Engine engine) {
        try (run) {
            run.start(engine, failure -> {});
            run.await();
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
        }
    }

    private static Engine engine(RunFlags.EngineKind kind) {
        return kind == RunFlags.EngineKind.STORM ? new StormEngine() : new DirectEngine();
    }

    private void load(Invocation invocation, Program program, Client klaim) {
        try (Inputs inputs = new Inputs(invocation, input, output.raw)) {
            for (String load : flags.loads) {
                Map.Entry<String, String> pair = Arguments.pair("--load", "SPACE=FILE", load);
                requireKnown("--load", pair.getKey(), program, klaim);
                inputs.add(pair.getKey(), pair.getValue());
            }
            if (!inputs.loads().isEmpty()) {
                invocation.terminal().say("Loaded " + Words.count(klaim.put(inputs.loads()), "tuple") + ".");
            }
        }
    }

    /** A space that neither the program nor the store knows is a typing error. */
    private static void requireKnown(String option, String space, Program program, Client klaim) {
        Locality declared = program.localities().get(space);
        if (declared != null && !(declared.kind() instanceof Locality.Sql)) {
            throw new Refusal(option + " needs a locality of the kind sql, which '" + space + "' is not");
        }
        if (declared == null && !Naming.space(space).startsWith("~") && !klaim.exists(space)) {
            throw new Refusal(option + " names '" + space + "', which the program does not declare" + "; "
                    + Spelling.hint(space, program.localities().keySet(), "declare it with newloc"));
        }
    }

    private void print(Invocation invocation, Client klaim, Function<String, TuplePrinter> printers) {
        try {
            for (String space : flags.prints) {
                if (flags.prints.size() > 1) {
                    invocation.terminal().say(space + ":");
                }
                TuplePrinter printer = printers.apply(space);
                klaim.get(new SpaceAdmin.Query(space, null, Long.MAX_VALUE, false), printer);
                printer.finish();
            }
        } catch (Terminal.OutputClosed e) {
            // The reader has seen enough. The summary and the exit status are still owed.
        }
    }
}
