package io.klaimflow.cli.commands;

import io.klaimflow.cli.options.OptionValues;
import io.klaimflow.cli.output.ExitStatus;
import io.klaimflow.cli.output.Terminal;
import io.klaimflow.cli.output.TextTable;
import io.klaimflow.lang.syntax.Spelling;
import io.klaimflow.runtime.error.Refusal;
import io.klaimflow.sql.schema.Schema;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.stream.Stream;
import picocli.CommandLine;
import picocli.CommandLine.Command;
import picocli.CommandLine.Help.Ansi;
import picocli.CommandLine.ParameterException;
import picocli.CommandLine.UnmatchedArgumentException;

/** Picks the command and reads its arguments. Only that command's model is built, since each one costs start-up time. */
public final class Commands {
    /** In the order of the overview. */
    static final Map<String, Class<? extends Subcommand>> BY_NAME = new LinkedHashMap<>();

    static {
        BY_NAME.put("check", CheckCommand.class);
        BY_NAME.put("test", TestCommand.class);
        BY_NAME.put("plan", PlanCommand.class);
        BY_NAME.put("run", RunCommand.class);
        BY_NAME.put("put", PutCommand.class);
        BY_NAME.put("get", GetCommand.class);
        BY_NAME.put("status", StatusCommand.class);
        BY_NAME.put("programs", ProgramCommands.Show.class);
        BY_NAME.put("find", HistoryCommands.Find.class);
        BY_NAME.put("history", HistoryCommands.Tell.class);
        BY_NAME.put("forget", HistoryCommands.Forget.class);
        BY_NAME.put("dead list", DeadCommands.Show.class);
        BY_NAME.put("dead retry", DeadCommands.Retry.class);
        BY_NAME.put("dead drop", DeadCommands.Drop.class);
        BY_NAME.put("waiting list", WaitingCommands.Show.class);
        BY_NAME.put("waiting cancel", WaitingCommands.Cancel.class);
        BY_NAME.put("calls list", CallCommands.Show.class);
        BY_NAME.put("calls retry", CallCommands.Retry.class);
        BY_NAME.put("calls cancel", CallCommands.Cancel.class);
        BY_NAME.put("pause", PauseCommands.Pause.class);
        BY_NAME.put("resume", PauseCommands.Resume.class);
        BY_NAME.put("remove", ProgramCommands.Remove.class);
        BY_NAME.put("console", ConsoleCommand.class);
        BY_NAME.put("accept-gap", AcceptGapCommand.class);
        BY_NAME.put("submit", SubmitCommand.class);
        BY_NAME.put("stop", StopCommand.class);
        BY_NAME.put("listen", ListenCommand.class);
        BY_NAME.put("verify", VerifyCommand.class);
        BY_NAME.put("capture", CaptureCommand.class);
        BY_NAME.put("completion", CompletionCommand.class);
    }

    private Commands() {}

    public static int execute(String[] args, Terminal terminal) {
        List<String> words = new ArrayList<>(List.of(args));
        if (words.isEmpty()) {
            terminal.say(overview());
            return ExitStatus.REFUSED;
        }
        if (Set.of("--version", "-V", "version").contains(words.get(0))) {
            String version = Objects.requireNonNullElse(
                    Commands.class.getPackage().getImplementationVersion(), "(not from a jar)");
            terminal.print("klaim " + version + ", store format " + Schema.FORMAT + "\n");
            return ExitStatus.DONE;
        }
        if (Set.of("help", "--help", "-h").contains(words.get(0))) {
            words.remove(0);
            if (words.isEmpty()) {
                terminal.print(overview() + "\n");
                return ExitStatus.DONE;
            }
            words.add("--help");
        }
        String name = takeName(words);
        CommandLine line = new CommandLine(BY_NAME.get(name))
                .setCommandName("klaim " + name)
                .setExpandAtFiles(false);
        Subcommand action = line.getCommand();
        try {
            line.parseArgs(words.toArray(String[]::new));
        } catch (ParameterException e) {
            throw new Refusal(explain(e, line) + "\nSee 'klaim " + name + " --help'.");
        }
        if (action.help) {
            line.getCommandSpec()
                    .usageMessage()
                    .sortOptions(false)
                    .abbreviateSynopsis(true)
                    .width(100);
            terminal.print(line.getUsageMessage(Ansi.OFF));
            return ExitStatus.DONE;
        }

        if (OptionValues.choice("--log-format", action.logFormat, Subcommand.LogFormat.values())
                == Subcommand.LogFormat.JSON) {
            terminal.speakJson();
        }
        return action.run(terminal);
    }

    /** Removes the command's one or two words. A group such as {@code dead} lists unless it is told otherwise. */
    private static String takeName(List<String> words) {
        String name = words.remove(0);
        if (name.startsWith("-")) {
            throw new Refusal("the command comes first, as in 'klaim status --store shop.db'\nSee 'klaim --help'.");
        }
        if (BY_NAME.containsKey(name + " list")) {
            name += " " + (words.isEmpty() || words.get(0).startsWith("-") ? "list" : words.remove(0));
        }
        if (!BY_NAME.containsKey(name)) {
            List<String> known = Stream.concat(BY_NAME.keySet().stream(), Stream.of("dead", "waiting", "calls"))
                    .toList();
            throw new Refusal("there is no command '" + name + "'" + "; "
                    + Spelling.hint(name, known, "'klaim --help' lists them"));
        }
        return name;
    }

    private static String explain(ParameterException e, CommandLine line) {
        if (e instanceof UnmatchedArgumentException unmatched && unmatched.isUnknownOption()) {
            String option = unmatched.getUnmatched().get(0).split("=", 2)[0];
            if (line.getCommandSpec().optionsMap().containsKey(option)) {
                return "the option '" + option + "' must come before '--'";
            }
            return "there is no option '" + option + "'" + "; "
                    + Spelling.hint(
                            option, line.getCommandSpec().optionsMap().keySet(), "this command does not take it");
        }
        return String.valueOf(e.getMessage());
    }

    private static String overview() {
        TextTable table = new TextTable();
        BY_NAME.forEach((name, type) ->
                table.add("  " + name, type.getAnnotation(Command.class).description()[0]));
        return "Usage: klaim COMMAND [OPTIONS]\nRuns KLAIM programs exactly once over SQL tuple spaces.\n\n"
                + table.take()
                + "\n'klaim COMMAND --help' shows a command's options, and 'klaim --version' the version.";
    }
}
