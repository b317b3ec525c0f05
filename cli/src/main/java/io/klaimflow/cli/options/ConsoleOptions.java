package io.klaimflow.cli.options;

import io.klaimflow.cli.output.Terminal;
import io.klaimflow.console.ConsoleSettings;
import io.klaimflow.console.WebConsole;
import io.klaimflow.runtime.error.Refusal;
import io.klaimflow.runtime.site.Sites;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Supplier;
import picocli.CommandLine.Option;

/** Where the web console listens. None of its classes is loaded until {@link #serve} is called. */
public final class ConsoleOptions {
    @Option(names = "--port", paramLabel = "N", description = "The console's port; 0 takes a free one. Default: 8470.")
    String port = "8470";

    @Option(
            names = "--host",
            paramLabel = "ADDRESS",
            description =
                    "The console's address. Default: 127.0.0.1. Any but loopback needs a token in KLAIM_CONSOLE_TOKEN.")
    String host = "127.0.0.1";

    @Option(
            names = "--allow-host",
            paramLabel = "NAME",
            description = "A host name by which the console is reached. Needs the token. Repeats.")
    List<String> names = new ArrayList<>();

    /** Picocli loads every type in this class's signatures, so they name this and not the web server. */
    public interface Serving extends AutoCloseable {
        @Override
        void close();
    }

    public Serving serve(Terminal terminal, SiteOptions where) {
        String token = terminal.environment().env().getOrDefault(ConsoleSettings.TOKEN_VARIABLE, "");
        ConsoleSettings access = new ConsoleSettings(
                host, (int) OptionValues.number("--port", port, 0, 65_535), names, token.isEmpty() ? null : token);
        Supplier<Sites> sites = where.opener(terminal.environment());
        // Open the sites once, so that a wrong setting fails the command and not each later request.
        sites.get().close();
        WebConsole console = new WebConsole(access, sites);
        String announcement = "The console is at " + console.url();
        if (!token.isEmpty() || terminal.isReadLive()) {
            // A browser sends no fragment to the server, or to a proxy's log.
            terminal.say(announcement + (token.isEmpty() ? "#token=" + console.token() : ""));
            return console::close;
        }
        try {
            // The JDK makes a temporary file readable by its owner alone.
            Path file = Files.writeString(Files.createTempFile("klaim-console-", ".token"), console.token() + "\n");
            terminal.say(announcement + " and its token is in " + file);
            return () -> {
                console.close();
                file.toFile().delete();
            };
        } catch (IOException e) {
            console.close();
            throw new Refusal("the console cannot write its token to a temporary file (" + e.getMessage() + "); set "
                    + ConsoleSettings.TOKEN_VARIABLE);
        }
    }
}
