package io.klaimflow.system.harness;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.concurrent.TimeUnit;

/** The klaim command in a JVM of its own, which a test can signal. */
public final class Child {
    /** The exit status after SIGKILL or {@code --crash-at}. */
    public static final int KILLED = 137;

    private static final Duration PATIENCE = Duration.ofMinutes(3);

    private final Process process;
    private final Path home;

    private Child(Process process, Path home) {
        this.process = process;
        this.home = home;
    }

    /** @param wrapper a command that ends by executing its further arguments, or nothing */
    static Child start(Path workingDirectory, String name, List<String> wrapper, List<String> arguments) {
        try {
            Path home = workingDirectory.resolve(name);
            List<String> command = new ArrayList<>(List.of(
                    Path.of(System.getProperty("java.home"), "bin", "java").toString(),
                    "-Xmx256m",
                    "-XX:TieredStopAtLevel=1",
                    "-XX:+UseSerialGC",
                    "-XX:-UsePerfData",
                    "-Djava.io.tmpdir=" + Files.createDirectories(home.resolve("tmp")),
                    "-cp",
                    System.getProperty("java.class.path"),
                    "io.klaimflow.cli.Main"));
            command.addAll(0, wrapper);
            command.addAll(arguments);
            ProcessBuilder builder = new ProcessBuilder(command)
                    .directory(workingDirectory.toFile())
                    .redirectOutput(home.resolve("out").toFile())
                    .redirectError(home.resolve("err").toFile());
            builder.environment().remove("KLAIM_STORE");
            return new Child(builder.start(), home);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    /** Waits until the condition holds. Fails, with the command's messages, if the command ends first or takes too long. */
    public void runsUntil(String description, Callable<Boolean> condition) throws Exception {
        long deadline = System.nanoTime() + PATIENCE.toNanos();
        for (long asked = System.nanoTime(); !condition.call(); asked = System.nanoTime()) {
            // A costly question is asked less often, which leaves the processor to the command.
            long pauseMillis = Math.min(20 + TimeUnit.NANOSECONDS.toMillis(4 * (System.nanoTime() - asked)), 250);
            boolean ended = process.waitFor(pauseMillis, TimeUnit.MILLISECONDS);
            if (ended || System.nanoTime() - deadline > 0) {
                String problem = ended ? "it ended with status " + process.exitValue() : "that took too long";
                throw new AssertionError(
                        "klaim should run until %s, but %s:%n%s".formatted(description, problem, err()));
            }
        }
    }

    /** Waits for the command to end by itself. */
    public Result result() throws InterruptedException {
        if (!process.waitFor(PATIENCE.toSeconds(), TimeUnit.SECONDS)) {
            throw new AssertionError("klaim did not end:\n" + err());
        }
        return new Result(process.exitValue(), read("out"), err());
    }

    /** Sends SIGTERM, and waits for the end. */
    public Result terminate() throws InterruptedException {
        process.destroy();
        return result();
    }

    /** Sends SIGKILL, waits for the end, and gives the exit status. */
    public int kill() {
        return process.destroyForcibly().onExit().join().exitValue();
    }

    /** Threads run on for a moment after the signal is sent, so this waits for the stop where the system shows it. */
    public void freeze() throws Exception {
        signal("STOP");
        Path status = Path.of("/proc", String.valueOf(process.pid()), "status");
        runsUntil(
                "it has stopped",
                () -> Files.notExists(status) || Files.readString(status).contains("State:\tT"));
    }

    /** Freezes the command at a moment when it holds no lock in a PostgreSQL database that nothing else is using. */
    public void freezeOutsideTransactions(Database database) throws Exception {
        for (freeze(); database.sessions("state <> 'idle'") > 0; freeze()) {
            thaw();
        }
    }

    public void thaw() throws IOException, InterruptedException {
        signal("CONT");
    }

    private void signal(String name) throws IOException, InterruptedException {
        if (new ProcessBuilder("sh", "-c", "kill -" + name + " " + process.pid())
                        .start()
                        .waitFor()
                != 0) {
            throw new AssertionError("klaim did not get SIG" + name + ":\n" + err());
        }
    }

    /** Standard error so far. */
    public String err() {
        return read("err");
    }

    /** The JVM's own folder for temporary files. */
    public Path tempFolder() {
        return home.resolve("tmp");
    }

    private String read(String stream) {
        try {
            // Unlike readString, this allows the file to end inside a character that is still being written.
            return new String(Files.readAllBytes(home.resolve(stream)), StandardCharsets.UTF_8);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }
}
