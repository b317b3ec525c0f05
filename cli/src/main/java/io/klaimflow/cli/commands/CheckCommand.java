package io.klaimflow.cli.commands;

import io.klaimflow.cli.options.ProgramFile;
import io.klaimflow.cli.options.TestFiles;
import io.klaimflow.cli.output.ExitStatus;
import io.klaimflow.cli.output.Terminal;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;

@Command(description = "Report the errors and warnings of a program or a test file.")
final class CheckCommand extends Subcommand {
    @Mixin
    ProgramFile source = new ProgramFile();

    @Override
    int run(Terminal terminal) {
        if (TestFiles.isOne(source.file)) {
            TestFiles.compile(source.file, terminal);
        } else {
            source.compile(terminal);
        }
        terminal.say(source.file + ": no errors");
        return ExitStatus.DONE;
    }
}
