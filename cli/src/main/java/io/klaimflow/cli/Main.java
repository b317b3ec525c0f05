package io.klaimflow.cli;

import io.klaimflow.api.KlaimException;
import io.klaimflow.api.RefusalException;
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
    /** Such a URL has no secret, and a message that names the store must keep it. */
    private static final Pattern STORE_WITH_USER_ONLY = Pattern.compile("(?:[\\w-]+=)*postgres://[\\w.-]+@[^@?]*");

    private Main() {}

    public static void main(String[] args) {
        // Options are strings, numbers and flags; picocli would load converters for java.sql and java.time at each
        // start.
        System.setProperty("picocli.converters.excludes", ".*");
        Console console = new Console(
                System.in,
                new PrintStream(new BufferedOutputStream(new StandardOutput(), 1 << 16), false, StandardCharsets.UTF_8),
                new PrintStream(new FileOutputStream(FileDescriptor.err), true, StandardCharsets.UTF_8),
                System.getenv(),
                Path.of("").toAbsolutePath(),
                Boolean.getBoolean("klaim.terminal.out"),
                Boolean.getBoolean("klaim.terminal.err"));
        // Storm's threads outlive their cluster, so returning would not end the process.
        System.exit(run(args, console, new Signals()));
    }

    /** Gives the exit status. No signal reaches a command that is run this way. */
    public static int run(String[] args, Console console) {
        return run(args, console, (stop, work) -> work.run());
    }

    @SuppressWarnings("CatchAndPrintStackTrace") // Only on request.
    static int run(String[] args, Console console, StopRequests stopRequests) {
        Terminal terminal = new Terminal(console);
        try {
            return Commands.execute(args, new Invocation(console, terminal, stopRequests));
        } catch (Terminal.OutputClosed e) {
            return Exit.DONE;
        } catch (Refusal | RefusalException e) {
            terminal.error(withoutUrls(String.valueOf(e.getMessage()), args));
            return Exit.REFUSED;
        } catch (KlaimException | RunFailure | StoreException | UncheckedIOException e) {
            terminal.error(e.getMessage());
            return Exit.FAILED;
        } catch (OutOfMemoryError e) {
            terminal.error("out of memory; use a smaller --batch, or give Java a larger heap");
            return Exit.FAILED;
        } catch (RuntimeException | Error e) {
            terminal.error("internal error: " + e + "\nThis is a bug in klaim. KLAIM_DEBUG=1 shows where it happened.");
            if (console.env().containsKey("KLAIM_DEBUG")) {
                e.printStackTrace(console.err());
            }
            return Exit.FAILED;
        }
    }

    /** An argument in the wrong place is quoted back, and may be a URL with a password. */
    private static String withoutUrls(String message, String[] args) {
        for (String arg : args) {
            int start = arg.indexOf("://");
            boolean mayHoldSecret = start >= 0 && (arg.indexOf('@', start) >= 0 || arg.indexOf('?', start) >= 0);
            if (mayHoldSecret && !STORE_WITH_USER_ONLY.matcher(arg).matches()) {
                message = message.replace(arg.substring(start), "://...");
            }
        }
        return message;
    }
}
