package io.klaimflow.cluster;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.TimeUnit;

/** The built command in a user's folder, which is also the user's home. */
record Klaim(Path folder, Map<String, String> environment) {
    static final Path TOPOLOGY_JAR =
            Path.of("../../topology/target/klaim-topology.jar").toAbsolutePath().normalize();

    private static final Path COMMAND_JAR =
            Path.of("../../cli/target/klaim.jar").toAbsolutePath();

    static List<String> java(String... arguments) {
        List<String> command = new ArrayList<>(List.of(
                Path.of(System.getProperty("java.home"), "bin", "java").toString(),
                "-XX:TieredStopAtLevel=1",
                "-XX:+UseSerialGC",
                "-XX:-UsePerfData"));
        command.addAll(List.of(arguments));
        return command;
    }

    void write(String file, String text) throws IOException {
        Files.createDirectories(folder.resolve(file).getParent());
        Files.writeString(folder.resolve(file), text);
    }

    /** Runs a command that must succeed, and gives all that it printed. The line is split at spaces. */
    String run(String line) throws Exception {
        return run(0, line);
    }

    String run(int status, String line) throws Exception {
        List<String> command = java("-jar", COMMAND_JAR.toString());
        command.addAll(List.of(line.split(" ")));
        if (line.startsWith("submit ")) {
            command.addAll(List.of("--jar", TOPOLOGY_JAR.toString()));
        }
        return finish(status, command);
    }

    /** Starts the JVM that {@code storm jar} would: it has only the workers' jars, the topology jar and the user's settings. */
    String stormJar(String line) throws Exception {
        List<String> command = java(
                "-Dstorm.jar=" + TOPOLOGY_JAR,
                "-Dstorm.conf.file=",
                "-Dstorm.options=",
                "-Dstorm.dependency.jars=",
                "-Dstorm.dependency.artifacts={}",
                "-cp",
                StormCluster.JARS.resolve("lib-worker/*") + ":" + TOPOLOGY_JAR + ":" + folder.resolve(".storm"),
                "io.klaimflow.cli.Main");
        command.addAll(List.of(line.split(" ")));
        return finish(0, command);
    }

    private String finish(int status, List<String> command) throws Exception {
        Path output = Files.createTempFile(folder, "klaim", ".out");
        ProcessBuilder builder = new ProcessBuilder(command)
                .directory(folder.toFile())
                .redirectErrorStream(true)
                .redirectOutput(output.toFile());
        builder.environment().remove("KLAIM_STORE");
        builder.environment().put("HOME", folder.toString());
        builder.environment().putAll(environment);
        Process process = builder.start();
        boolean ended = process.waitFor(Await.PATIENCE.toSeconds(), TimeUnit.SECONDS);
        process.destroyForcibly();
        String printed = Files.readString(output);
        assertThat(ended ? process.exitValue() : -1)
                .as("%s printed:%n%s", command, printed)
                .isEqualTo(status);
        return printed;
    }
}
