package io.klaimflow.cli.commands;

import io.klaimflow.cli.options.OptionValues;
import io.klaimflow.cli.options.ProgramFile;
import io.klaimflow.cli.options.RunFlags;
import io.klaimflow.cli.output.ExitStatus;
import io.klaimflow.cli.output.PlanFormat;
import io.klaimflow.cli.output.Terminal;
import io.klaimflow.lang.code.Program;
import io.klaimflow.runtime.Run;
import io.klaimflow.runtime.plan.Plan;
import io.klaimflow.runtime.plan.PlanOptions;
import io.klaimflow.runtime.site.Sites;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

@Command(description = "Show the flows and stages that run would use with the same flags.")
final class PlanCommand extends Subcommand {
    @Mixin
    ProgramFile source = new ProgramFile();

    @Option(names = "--format", paramLabel = "text|dot|mermaid", description = "Default: text.")
    String format = "text";

    @Mixin
    RunFlags flags = new RunFlags();

    @Override
    int run(Terminal terminal) {
        PlanFormat chosen = OptionValues.choice("--format", format, PlanFormat.values());
        PlanOptions options = flags.options().plan();
        String name = source.name();
        Program program = source.compile(terminal);
        try (Sites sites = sites(terminal)) {
            where.warnOfUndeclared(program, terminal);
            Plan plan = Run.preview(name, program, sites, options);
            terminal.print(chosen.render(plan, flags.engine() == RunFlags.EngineKind.STORM));
        }
        return ExitStatus.DONE;
    }
}
