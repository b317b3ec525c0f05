package io.klaimflow.cli.commands;

import io.klaimflow.cli.options.ProgramFile;
import io.klaimflow.cli.output.Terminal;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;

@Command(description = "Report a program's errors and warnings.")
final class CheckCommand extends Subcommand {
    @Mixin
    ProgramFile source = new ProgramFile();

    @Override
    int run(Terminal terminal) {
        source.compile(terminal);
        terminal.say(source.file + ": no errors");
        return ExitStatus.DONE;
    }
}
