package io.klaimflow.cli.commands;

import io.klaimflow.cli.output.ExitStatus;
import io.klaimflow.cli.output.Terminal;
import java.util.Objects;
import picocli.AutoComplete;
import picocli.CommandLine;
import picocli.CommandLine.Command;
import picocli.CommandLine.Model.CommandSpec;

@Command(description = "Print a script with which Bash completes commands and options.")
final class CompletionCommand extends Subcommand {
    @Override
    int run(Terminal terminal) {
        CommandLine klaim = new CommandLine(CommandSpec.create().name("klaim"));
        Commands.BY_NAME.forEach((name, type) -> {
            String[] words = name.split(" ", -1);
            CommandLine parent = words.length == 1 ? klaim : group(klaim, words[0]);
            parent.addSubcommand(words[words.length - 1], new CommandLine(type));
        });
        terminal.print(AutoComplete.bash("klaim", klaim));
        return ExitStatus.DONE;
    }

    private static CommandLine group(CommandLine klaim, String name) {
        if (!klaim.getSubcommands().containsKey(name)) {
            klaim.addSubcommand(name, CommandSpec.create());
        }
        return Objects.requireNonNull(klaim.getSubcommands().get(name));
    }
}
