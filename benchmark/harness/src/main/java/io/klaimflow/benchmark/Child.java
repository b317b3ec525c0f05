package io.klaimflow.benchmark;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.SQLException;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.TimeUnit;

/** A process with its output in a trial's folder. Closing kills it. */
final class Child implements AutoCloseable {
    private static final long POLL_MILLIS = 3;

    interface Condition {
        boolean holds() throws SQLException;
    }

    private final String name;
    private final Path output;
    private final Path errors;
    private final Duration patience;
    private final Stopwatch age = new Stopwatch();
    private final Process process;

    Child(String name, ProcessBuilder command, Path folder, Duration patience) throws IOException {
        this.name = name;
        this.patience = patience;
        output = folder.resolve("stdout");
        errors = folder.resolve("stderr");
        process = command.redirectOutput(output.toFile())
                .redirectError(errors.toFile())
                .start();
    }

    /** Since it was started. */
    double seconds() {
        return age.seconds();
    }

    /** Waits for its end, and gives the seconds that it ran. */
    double await() throws IOException, InterruptedException {
        while (!endsWithin(patience.toMillis())) {}
        return seconds();
    }

    /** @throws TrialFailure if it ends badly, or has run for too long */
    boolean endsWithin(long millis) throws IOException, InterruptedException {
        if (process.waitFor(millis, TimeUnit.MILLISECONDS)) {
            if (process.exitValue() != 0) {
                throw failure("ended with status " + process.exitValue());
            }
            return true;
        }
        if (seconds() >= patience.toSeconds()) {
            throw failure("was not done within " + patience.toSeconds() + " s");
        }
        return false;
    }

    /** Lets this much time pass, in which it must keep running. */
    void keepRunning(long millis) throws IOException, InterruptedException {
        if (endsWithin(millis)) {
            throw failure("ended too soon");
        }
    }

    void runUntil(Condition condition) throws IOException, SQLException, InterruptedException {
        while (!condition.holds()) {
            Thread.sleep(POLL_MILLIS);
            keepRunning(0);
        }
    }

    ProcessHandle handle() {
        return process.toHandle();
    }

    List<String> output() throws IOException {
        return Files.readAllLines(output);
    }

    /** For a peer, which prints its seconds once started. */
    Timing awaitTiming() throws IOException, InterruptedException {
        double whole = await();
        try {
            return new Timing(whole, Double.parseDouble(Files.readString(output)));
        } catch (NumberFormatException e) {
            throw failure("printed no time");
        }
    }

    private TrialFailure failure(String what) throws IOException {
        return new TrialFailure(
                name + " " + what + "\n" + Files.readString(errors).strip());
    }

    @Override
    public void close() {
        process.destroyForcibly().onExit().join();
    }
}
