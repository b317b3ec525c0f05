package io.klaimflow.cli;

import java.nio.charset.StandardCharsets;
import java.time.Instant;
import org.jspecify.annotations.Nullable;

/** Data goes to standard output, and everything else to standard error. Any thread may speak. */
final class Terminal {
    private static final String ERASE_LINE = "\r\u001b[K";

    private final Console console;
    private boolean progressShown;
    private volatile boolean json;

    /** Nobody reads standard output any more. */
    static final class OutputClosed extends RuntimeException {
        private static final long serialVersionUID = 1L;
    }

    enum Colour {
        RED(31),
        GREEN(32),
        YELLOW(33);

        private final int code;

        Colour(int code) {
            this.code = code;
        }
    }

    Terminal(Console console) {
        this.console = console;
    }

    /**
     * Writes data, which has left this process when the call returns.
     *
     * @throws OutputClosed if some of it may not have
     */
    void print(CharSequence data) {
        console.out().writeBytes(data.toString().getBytes(StandardCharsets.UTF_8));
        if (console.out().checkError()) {
            throw new OutputClosed();
        }
    }

    /** Writes a message of one or more lines, which may quote anything. */
    void say(String message) {
        if (json) {
            log(message.startsWith("warning: ") ? "warning" : "info", message, new JsonObject());
        } else {
            sayPainted(Printable.lines(message));
        }
    }

    void error(@Nullable String message) {
        if (json) {
            log("error", String.valueOf(message), new JsonObject());
        } else {
            say("klaim: " + message);
        }
    }

    /** From now on each message is one JSON object on one line. */
    void speakJson() {
        json = true;
    }

    boolean speaksJson() {
        return json;
    }

    void log(String level, String message, JsonObject details) {
        // A string of the language holds no NUL, and a message may quote one.
        sayPainted(new JsonObject()
                .add("time", Instant.now().toString())
                .add("level", level)
                .add("message", Printable.lines(message.strip()))
                .addAll(details)
                .toString());
    }

    /** Writes lines whose parts have been through {@link #paint} or {@link Printable}. */
    synchronized void sayPainted(String lines) {
        console.err().print((progressShown ? ERASE_LINE : "") + lines + "\n");
        console.err().flush();
        progressShown = false;
    }

    String paint(Colour colour, String text) {
        boolean coloured = live() && console.env().getOrDefault("NO_COLOR", "").isEmpty();
        return coloured ? "\u001b[" + colour.code + "m" + Printable.line(text) + "\u001b[0m" : Printable.line(text);
    }

    /** Whether standard error can redraw a line. */
    boolean live() {
        return !json && console.errIsTerminal() && !"dumb".equals(console.env().get("TERM"));
    }

    /** Draws the line that the next message replaces. An empty one removes it. */
    synchronized void progress(String line) {
        console.err().print(ERASE_LINE + Printable.line(line));
        console.err().flush();
        progressShown = !line.isEmpty();
    }
}
