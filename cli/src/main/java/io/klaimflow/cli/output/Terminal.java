package io.klaimflow.cli.output;

import io.klaimflow.runtime.protocol.trace.Message;
import java.nio.charset.StandardCharsets;
import java.time.Instant;
import java.util.Locale;
import org.jspecify.annotations.Nullable;

/** Data goes to standard output, and everything else to standard error. It is thread-safe. */
public final class Terminal {
    private static final String ERASE_LINE = "\r\u001b[K";

    private final CliEnvironment environment;
    private final StopRequests stopRequests;
    private boolean progressShown;
    private volatile boolean json;

    /** Nobody reads standard output any more. */
    public static final class OutputClosed extends RuntimeException {
        private static final long serialVersionUID = 1L;
    }

    /** Where requests to stop a run come from. */
    public interface StopRequests {
        /** Does the work, and meanwhile answers a request by calling {@code stop} from another thread. */
        void during(Runnable stop, Runnable work);
    }

    public enum Colour {
        RED(31),
        GREEN(32),
        YELLOW(33);

        private final int code;

        Colour(int code) {
            this.code = code;
        }
    }

    public Terminal(CliEnvironment environment, StopRequests stopRequests) {
        this.stopRequests = stopRequests;
        this.environment = environment;
    }

    public StopRequests stopRequests() {
        return stopRequests;
    }

    public CliEnvironment environment() {
        return environment;
    }

    /**
     * Writes data, which has left this process when the call returns.
     *
     * @throws OutputClosed if some of it may not have
     */
    public void print(CharSequence data) {
        environment.out().writeBytes(data.toString().getBytes(StandardCharsets.UTF_8));
        if (environment.out().checkError()) {
            throw new OutputClosed();
        }
    }

    /** Writes a message of one or more lines, which may quote anything. */
    public void write(Message message) {
        if (json) {
            log(message, new JsonObject());
        } else {
            sayPainted(Printable.lines(message.text()));
        }
    }

    public void say(String text) {
        write(new Message(Message.Level.INFO, text));
    }

    public void warn(String text) {
        write(new Message(Message.Level.WARNING, "warning: " + text));
    }

    public void error(@Nullable String text) {
        write(new Message(Message.Level.ERROR, (json ? "" : "klaim: ") + text));
    }

    /** From now on each message is one JSON object on one line. */
    public void speakJson() {
        json = true;
    }

    boolean speaksJson() {
        return json;
    }

    void log(Message message, JsonObject details) {
        // A string of the language holds no NUL, and a message may quote one.
        sayPainted(new JsonObject()
                .add("time", Instant.now().toString())
                .add("level", message.level().name().toLowerCase(Locale.ROOT))
                .add("message", Printable.lines(message.text().strip()))
                .addAll(details)
                .toString());
    }

    /** Writes lines whose parts have been through {@link #paint} or {@link Printable}. */
    synchronized void sayPainted(String lines) {
        environment.err().print((progressShown ? ERASE_LINE : "") + lines + "\n");
        environment.err().flush();
        progressShown = false;
    }

    String paint(Colour colour, String text) {
        boolean coloured =
                live() && environment.env().getOrDefault("NO_COLOR", "").isEmpty();
        return coloured ? "\u001b[" + colour.code + "m" + Printable.line(text) + "\u001b[0m" : Printable.line(text);
    }

    /** Whether messages go to a person, and to no log. */
    public boolean isReadLive() {
        return !json && environment.errIsTerminal();
    }

    /** Whether standard error can redraw a line. */
    boolean live() {
        return isReadLive() && !"dumb".equals(environment.env().get("TERM"));
    }

    /** Draws a line that the next message replaces. It does nothing where a line cannot be redrawn. */
    public synchronized void progress(String line) {
        if (live()) {
            environment.err().print(ERASE_LINE + Printable.line(line));
            environment.err().flush();
            progressShown = !line.isEmpty();
        }
    }

    public synchronized void eraseProgress() {
        if (progressShown) {
            progress("");
        }
    }
}
