package io.klaimflow.cli.commands;

import io.klaimflow.cli.options.ProgramFile;
import io.klaimflow.cli.options.SiteOptions;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;

@Command(description = "Report a program's errors and warnings.")
final class CheckCommand extends Subcommand {
    @Mixin
    ProgramFile source = new ProgramFile();

    /** Accepted but unused, so that a script can pass the same options to every command. */
    @Mixin
    SiteOptions where = new SiteOptions();

    @Override
    int run(Invocation invocation) {
        source.compile(invocation.terminal());
        invocation.terminal().say(source.file + ": no errors");
        return ExitStatus.DONE;
    }
}
