package io.klaimflow.storm;

import java.util.Objects;
import java.util.function.Consumer;
import java.util.logging.Handler;
import java.util.logging.Level;
import java.util.logging.LogRecord;
import java.util.logging.Logger;
import org.jspecify.annotations.Nullable;

/**
 * Silences Storm, and keeps it from ending the process. Storm's daemons answer any error with {@code Runtime.exit}, and
 * have no setting against that. But they log their intent first, so a log handler that throws ends only their thread.
 */
final class ExitGuard extends Handler {
    /** Held here because the log manager forgets the settings of a logger that nobody holds. */
    private static final Logger STORM_LOG = Logger.getLogger("org.apache.storm");

    private static final String EXITING_LOGGER = "org.apache.storm.utils.Utils";

    private final Consumer<Throwable> onFailure;

    /** Storm logs the cause in a record of its own, before the intent. */
    private volatile @Nullable Throwable lastError;

    private ExitGuard(Consumer<Throwable> onFailure) {
        this.onFailure = onFailure;
    }

    static void install(Consumer<Throwable> onFailure) {
        silenceStorm();
        STORM_LOG.addHandler(new ExitGuard(onFailure));
    }

    /** Leaves the log on if the user's own logging configuration gives it a level. */
    static void silenceStorm() {
        if (STORM_LOG.getLevel() == null) {
            STORM_LOG.setLevel(Level.SEVERE);
            STORM_LOG.setUseParentHandlers(false);
        }
    }

    @Override
    public void publish(LogRecord entry) {
        if (announcesExit(entry)) {
            Throwable cause = Objects.requireNonNullElse(lastError, entry.getThrown());
            onFailure.accept(new IllegalStateException("the embedded Storm cluster failed: " + cause, cause));
            throw new ExitRefused();
        }
        if (entry.getThrown() != null) {
            lastError = entry.getThrown();
        }
    }

    private static boolean announcesExit(LogRecord entry) {
        return EXITING_LOGGER.equals(entry.getLoggerName())
                && (entry.getMessage().startsWith("Halting process")
                        || entry.getMessage().contains(".. terminating "));
    }

    @Override
    public void flush() {}

    @Override
    public void close() {}

    /** Unwinds the thread that wanted to exit. The failure has been reported by then. */
    static final class ExitRefused extends Error {
        private static final long serialVersionUID = 1;
    }
}
