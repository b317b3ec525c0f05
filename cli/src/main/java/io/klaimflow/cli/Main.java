package io.klaimflow.cli;

import io.klaimflow.api.CompileException;
import io.klaimflow.api.KlaimException;
import io.klaimflow.api.RefusalException;
import io.klaimflow.cli.commands.Commands;
import io.klaimflow.cli.output.CliEnvironment;
import io.klaimflow.cli.output.ExitStatus;
import io.klaimflow.cli.output.Terminal;
import io.klaimflow.runtime.error.Refusal;
import io.klaimflow.runtime.error.RunFailure;
import io.klaimflow.runtime.store.StoreException;
import java.io.BufferedOutputStream;
import java.io.FileDescriptor;
import java.io.FileOutputStream;
import java.io.PrintStream;
import java.io.UncheckedIOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Path;
import java.util.regex.Pattern;

/** Runs one command, and turns whatever goes wrong into a message and an exit status. */
public final class Main {
    /** A store URL with a user but no password holds no secret, so messages may show it. */
    private static final Pattern STORE_WITH_USER_ONLY = Pattern.compile("(?:[\\w-]+=)*postgres://[\\w.-]+@[^@?]*");

    private Main() {}

    public static void main(String[] args) {
        // Options are strings, numbers and flags; picocli would load converters for java.sql and java.time at each
        // start.
        System.setProperty("picocli.converters.excludes", ".*");
        CliEnvironment environment = new CliEnvironment(
                System.in,
                new PrintStream(new BufferedOutputStream(new StandardOutput(), 1 << 16), false, StandardCharsets.UTF_8),
                new PrintStream(new FileOutputStream(FileDescriptor.err), true, StandardCharsets.UTF_8),
                System.getenv(),
                Path.of("").toAbsolutePath(),
                Boolean.getBoolean("klaim.terminal.out"),
                Boolean.getBoolean("klaim.terminal.err"));
        // Storm's threads outlive their cluster, so returning would not end the process.
        System.exit(run(args, environment, new Signals()));
    }

    /** Gives the exit status. No signal reaches a command that is run this way. */
    public static int run(String[] args, CliEnvironment environment) {
        return run(args, environment, (stop, work) -> work.run());
    }

    @SuppressWarnings("CatchAndPrintStackTrace") // Only on request.
    static int run(String[] args, CliEnvironment environment, Terminal.StopRequests stopRequests) {
        Terminal terminal = new Terminal(environment, stopRequests);
        try {
            return Commands.execute(args, terminal);
        } catch (Terminal.OutputClosed e) {
            return ExitStatus.DONE;
        } catch (CompileException alreadyPrinted) {
            return ExitStatus.REFUSED;
        } catch (Refusal | RefusalException e) {
            terminal.error(withoutUrls(String.valueOf(e.getMessage()), args));
            return ExitStatus.REFUSED;
        } catch (KlaimException | RunFailure | StoreException | UncheckedIOException e) {
            terminal.error(e.getMessage());
            return ExitStatus.FAILED;
        } catch (OutOfMemoryError e) {
            terminal.error("out of memory; use a smaller --batch, or give Java a larger heap");
            return ExitStatus.FAILED;
        } catch (RuntimeException | Error e) {
            terminal.error("internal error: " + e + "\nThis is a bug in klaim. KLAIM_DEBUG=1 shows where it happened.");
            if (environment.env().containsKey("KLAIM_DEBUG")) {
                e.printStackTrace(environment.err());
            }
            return ExitStatus.FAILED;
        }
    }

    /** Hides URLs that may hold a password, because a message about a misplaced argument quotes it. */
    private static String withoutUrls(String message, String[] args) {
        for (String arg : args) {
            int start = arg.indexOf("://");
            boolean mayHoldSecret = start >= 0 && (arg.indexOf('@', start) >= 0 || arg.indexOf('?', start) >= 0);
            if (mayHoldSecret && !STORE_WITH_USER_ONLY.matcher(arg).matches()) {
                message = message.replace(arg.substring(start), "://...");
            }
            if (arg.matches("(?is).*(password|pwd)\\s*=.*")) {
                message = message.replace(arg, "...");
            }
        }
        return message;
    }
}
