package io.klaimflow.system;

import static org.assertj.core.api.Assertions.assertThat;

import io.klaimflow.system.harness.Result;
import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.FileTime;
import java.nio.file.attribute.PosixFilePermissions;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** The {@code klaim} script in a checkout of its own, where Maven and the JDK are scripts that say how they were called. */
class LauncherTest {
    private Path folder;
    private Path checkout;
    private Path source;

    @BeforeEach
    void makeCheckout(@TempDir Path temp) throws IOException {
        folder = temp;
        checkout = temp.resolve("my checkout");
        source = write(checkout.resolve("cli/src/main/Main.java"), "");
        write(checkout.resolve("pom.xml"), "");
        write(checkout.resolve("cli/pom.xml"), "");
        script(checkout.resolve("klaim"), Files.readString(Path.of("../../klaim")));
        String shared = "distribution/src/main/launch.sh";
        write(checkout.resolve(shared), Files.readString(Path.of("../..", shared)));
        Files.createSymbolicLink(temp.resolve("link"), Path.of("my checkout/klaim"));
        script(temp.resolve("bin/mvn"), """
                #!/bin/sh
                echo build >>builds
                if [ -s cli/src/main/Main.java ]; then echo "Main.java:1: error"; exit 1; fi
                mkdir -p cli/target/lib && touch cli/target/klaim.jar
                case $* in *topology*) mkdir -p topology/target && touch topology/target/klaim-topology.jar; esac
                """);
        script(temp.resolve("my jdk/bin/java"), """
                #!/bin/sh
                printf '%s\\n' "pid $$" "$(locale charmap)" "$@"
                """);
    }

    @Test
    void becomesTheJvmAndPassesArgumentsAsTheyAre() throws Exception {
        Process process = start("get", "two words", "*");

        assertThat(finish(process).succeeds().lines())
                .startsWith("pid " + process.pid(), "UTF-8")
                .contains("-Xmx64m", "-Dother=1", "-Dklaim.terminal.out=false", "-Dklaim.terminal.err=false")
                .endsWith("get", "two words", "*");
    }

    @Test
    void buildsOnlyWhenTheSourcesAreNewerAndSaysSo() throws Exception {
        assertThat(finish(start()).succeeds().err()).contains("building");
        assertThat(finish(start()).succeeds().err()).isEmpty();

        Files.setLastModifiedTime(source, FileTime.from(Instant.now().plusSeconds(5)));

        assertThat(finish(start()).succeeds().err()).contains("building");
        assertThat(checkout.resolve("builds")).hasContent("build\nbuild");
    }

    @Test
    void onlySubmitBuildsTheTopologyJar() throws Exception {
        Path jar = checkout.resolve("target/app/klaim-topology.jar");
        finish(start("run")).succeeds();
        assertThat(jar).doesNotExist();

        assertThat(finish(start("submit")).succeeds().err()).contains("building the topology jar");
        assertThat(jar).exists();
        assertThat(finish(start("submit")).succeeds().err()).isEmpty();
    }

    @Test
    void severalAtOnceBuildOnce() throws Exception {
        for (Process process : List.of(start(), start(), start())) {
            finish(process).succeeds();
        }

        assertThat(checkout.resolve("builds")).hasContent("build");
    }

    @Test
    void theLockOfAKilledBuildIsTakenOver() throws Exception {
        Process ended = new ProcessBuilder("true").start().onExit().join();
        Path lock = Files.createDirectory(checkout.resolve("target")).resolve("app.lock");
        Files.createSymbolicLink(lock, Path.of(Long.toString(ended.pid())));

        finish(start()).succeeds();
    }

    @Test
    void aFailedBuildShowsWhyAndRunsNothing() throws Exception {
        Files.writeString(source, "wrong");

        Result result = finish(start()).exits(1);

        assertThat(result.err()).contains("Main.java:1: error", "the build failed");
        assertThat(result.out()).isEmpty();
    }

    private Process start(String... arguments) throws IOException {
        List<String> command = new ArrayList<>(List.of("sh", "link"));
        command.addAll(List.of(arguments));
        ProcessBuilder builder = new ProcessBuilder(command).directory(folder.toFile());
        builder.environment()
                .putAll(Map.of(
                        "PATH",
                        folder.resolve("bin") + ":" + System.getenv("PATH"),
                        "JAVA_HOME",
                        folder.resolve("my jdk").toString(),
                        "KLAIM_JAVA_OPTS",
                        "-Xmx64m -Dother=1",
                        "LC_ALL",
                        "C"));
        return builder.start();
    }

    private static Result finish(Process process) throws Exception {
        String out = new String(process.getInputStream().readAllBytes(), StandardCharsets.UTF_8);
        String err = new String(process.getErrorStream().readAllBytes(), StandardCharsets.UTF_8);
        return new Result(process.waitFor(), out, err);
    }

    private static Path write(Path file, String text) throws IOException {
        Files.createDirectories(file.getParent());
        return Files.writeString(file, text);
    }

    private static void script(Path file, String text) throws IOException {
        Files.setPosixFilePermissions(write(file, text), PosixFilePermissions.fromString("rwxr-xr-x"));
    }
}
