package io.klaimflow.benchmark;

import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.function.UnaryOperator;
import java.util.stream.Stream;

/**
 * One trial's databases, and the means to start processes on them.
 *
 * @param target holds the space {@code s1}. It is the store, unless the workload crosses to another database.
 * @param route gives the URL by which the product reaches a database
 */
record Rig(Tools tools, Path folder, Database store, Database target, UnaryOperator<String> route)
        implements AutoCloseable {
    static final String PROGRAM = "benchmark";
    private static final String TARGET_SPACE = "s1";

    boolean crosses() {
        return !target.url().equals(store.url());
    }

    /** The same databases, behind the proxy. */
    Rig behind(DelayProxy proxy) {
        return new Rig(tools, folder, store, target, proxy::route);
    }

    Child klaim(String program, List<String> flags) throws IOException {
        return command("run", program, flags);
    }

    void capture(String program, String flag) throws IOException, InterruptedException {
        try (Child capture = command("capture", program, List.of(flag))) {
            capture.await();
        }
    }

    Child command(String name, String program, List<String> flags) throws IOException {
        Path file = Files.writeString(folder.resolve(PROGRAM + ".klaim"), program);
        return command(
                Stream.concat(Stream.of(name, file.toString()), flags.stream()).toList(), Map.of());
    }

    /** It reads {@link #settings}, and so no klaim.toml of the working directory. */
    Child command(List<String> arguments, Map<String, String> variables) throws IOException {
        if (!Files.exists(settings())) {
            Files.createFile(settings());
        }
        List<String> words = new ArrayList<>(tools.launcher());
        words.addAll(arguments);
        words.addAll(List.of(
                "--store", route.apply(store.url()), "--config", settings().toString()));
        if (crosses()) {
            words.addAll(List.of("--site", TARGET_SPACE + "=" + route.apply(target.url())));
        }

        ProcessBuilder command = new ProcessBuilder(words);
        command.environment().put("KLAIM_JAVA_OPTS", tools.javaOptions());
        command.environment().putAll(variables);
        return new Child("klaim", command, folder, tools.patience());
    }

    Path settings() {
        return folder.resolve("klaim.toml");
    }

    /** Runs the program until nothing can move. */
    void drain(String program) throws IOException, InterruptedException {
        try (Child run = klaim(program, List.of("--drain"))) {
            run.await();
        }
    }

    /** Starts a peer's module in a JVM of its own, with four times the heap that the product has by default. */
    Child peer(String module, String... arguments) throws IOException {
        Path built = tools.peers().resolve(module).resolve("target");
        List<String> words = new ArrayList<>(List.of(
                Path.of(System.getProperty("java.home"), "bin", "java").toString(),
                "-Xmx1g",
                "-XX:+UseSerialGC",
                "-Djava.io.tmpdir=" + folder,
                "-Dorg.slf4j.simpleLogger.defaultLogLevel=error",
                "-cp",
                built.resolve("classes") + File.pathSeparator + Files.readString(built.resolve("classpath")),
                "io.klaimflow.benchmark." + module + ".Main"));
        words.addAll(List.of(arguments));
        return new Child(module, new ProcessBuilder(words), folder, tools.patience());
    }

    void check(List<Expected> results) throws SQLException {
        for (Expected result : results) {
            (result.space().equals(TARGET_SPACE) ? target : store).check(result);
        }
    }

    @Override
    public void close() throws IOException, SQLException {
        store.close();
        if (crosses()) {
            target.close();
        }
    }
}
