package io.klaimflow.benchmark;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.TimeUnit;

/** The product as a child process, with its program and its output in a trial's folder. */
record Klaim(List<String> launcher, String javaOptions, Duration patience, Path folder, String store) {
    /** Runs the program until nothing can move, and gives the seconds from the process's start to its end. */
    double drain(String program, String... flags) throws IOException, InterruptedException {
        ProcessBuilder command = command(program, flags);
        command.command().add("--drain");
        Stopwatch stopwatch = new Stopwatch();
        Process process = command.start();
        try {
            if (!process.waitFor(patience.toSeconds(), TimeUnit.SECONDS)) {
                throw failure("did not end within " + patience.toSeconds() + " s");
            }
            double seconds = stopwatch.seconds();
            if (process.exitValue() != 0) {
                throw failure("ended with status " + process.exitValue());
            }
            return seconds;
        } finally {
            process.destroyForcibly().waitFor();
        }
    }

    /** Runs the program until the caller ends the process. */
    Process start(String program) throws IOException {
        return command(program).start();
    }

    /** What the last run wrote to standard output. */
    List<String> output() throws IOException {
        return Files.readAllLines(folder.resolve("stdout"));
    }

    Failure failure(String what) throws IOException {
        return new Failure("klaim " + what + "\n"
                + Files.readString(folder.resolve("stderr")).strip());
    }

    private ProcessBuilder command(String program, String... flags) throws IOException {
        Path file = Files.writeString(folder.resolve("benchmark.klaim"), program);
        List<String> words = new ArrayList<>(launcher);
        words.addAll(List.of("run", file.toString(), "--store", store));
        // An empty configuration, or a klaim.toml in the working directory would send spaces to its own sites.
        words.addAll(List.of(
                "--config", Files.writeString(folder.resolve("klaim.toml"), "").toString()));
        words.addAll(List.of(flags));
        ProcessBuilder command = new ProcessBuilder(words)
                .redirectOutput(folder.resolve("stdout").toFile())
                .redirectError(folder.resolve("stderr").toFile());
        command.environment().put("KLAIM_JAVA_OPTS", javaOptions);
        return command;
    }
}
