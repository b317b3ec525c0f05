package io.klaimflow.cli.commands;

import io.klaimflow.cli.options.OptionValues;
import io.klaimflow.cli.output.Terminal;
import io.klaimflow.cli.output.TextTable;
import io.klaimflow.lang.syntax.Spelling;
import io.klaimflow.runtime.error.Refusal;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.stream.Stream;
import picocli.CommandLine;
import picocli.CommandLine.Command;
import picocli.CommandLine.Help.Ansi;
import picocli.CommandLine.ParameterException;
import picocli.CommandLine.UnmatchedArgumentException;

/** Picks the command and reads its arguments. Only that command's model is built, since each one costs start-up time. */
public final class Commands {
    static final List<String> NAMES = List.of(
            "check",
            "plan",
            "run",
            "put",
            "get",
            "status",
            "dead list",
            "dead retry",
            "dead drop",
            "waiting list",
            "waiting cancel",
            "pause",
            "resume",
            "console",
            "accept-gap",
            "submit",
            "stop",
            "verify",
            "capture",
            "completion");

    private Commands() {}

    static Subcommand create(String name) {
        return switch (name) {
            case "check" -> new CheckCommand();
            case "plan" -> new PlanCommand();
            case "run" -> new RunCommand();
            case "put" -> new PutCommand();
            case "get" -> new GetCommand();
            case "status" -> new StatusCommand();
            case "dead list" -> new DeadCommands.Show();
            case "dead retry" -> new DeadCommands.Retry();
            case "dead drop" -> new DeadCommands.Drop();
            case "waiting list" -> new WaitingCommands.Show();
            case "waiting cancel" -> new WaitingCommands.Cancel();
            case "console" -> new ConsoleCommand();
            case "pause" -> new PauseCommands.Hold();
            case "resume" -> new PauseCommands.Resume();
            case "accept-gap" -> new AcceptGapCommand();
            case "capture" -> new CaptureCommand();
            case "verify" -> new VerifyCommand();
            case "submit" -> new SubmitCommand();
            case "stop" -> new StopCommand();
            case "completion" -> new CompletionCommand();
            default -> throw new IllegalArgumentException(name);
        };
    }

    public static int execute(String[] args, Invocation invocation) {
        Terminal terminal = invocation.terminal();
        List<String> words = new ArrayList<>(List.of(args));
        if (words.isEmpty()) {
            terminal.say(overview());
            return ExitStatus.REFUSED;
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
        Subcommand action = create(name);
        CommandLine line =
                new CommandLine(action).setCommandName("klaim " + name).setExpandAtFiles(false);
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
        return action.run(invocation);
    }

    /** Removes the command's one or two words. A group such as {@code dead} lists unless it is told otherwise. */
    private static String takeName(List<String> words) {
        String name = words.remove(0);
        if (name.startsWith("-")) {
            throw new Refusal("the command comes first, as in 'klaim status --store shop.db'\nSee 'klaim --help'.");
        }
        if (NAMES.contains(name + " list")) {
            name += " " + (words.isEmpty() || words.get(0).startsWith("-") ? "list" : words.remove(0));
        }
        if (!NAMES.contains(name)) {
            List<String> known =
                    Stream.concat(NAMES.stream(), Stream.of("dead", "waiting")).toList();
            throw new Refusal("there is no command '" + name + "'" + "; "
                    + Spelling.hint(name, known, "'klaim --help' lists them"));
        }
        return name;
    }

    private static String explain(ParameterException e, CommandLine line) {
        if (e instanceof UnmatchedArgumentException unmatched && unmatched.isUnknownOption()) {
            String option = unmatched.getUnmatched().get(0).split("=", 2)[0];
            return "there is no option '" + option + "'" + "; "
                    + Spelling.hint(
                            option, line.getCommandSpec().optionsMap().keySet(), "this command does not take it");
        }
        return String.valueOf(e.getMessage());
    }

    private static String overview() {
        TextTable table = new TextTable();
        for (String name : NAMES) {
            table.add(
                    "  " + name,
                    create(name).getClass().getAnnotation(Command.class).description()[0]);
        }
        return "Usage: klaim COMMAND [OPTIONS]\nRuns KLAIM programs exactly once over SQL tuple spaces.\n\n"
                + table.take() + "\n'klaim COMMAND --help' shows a command's options.";
    }
}
