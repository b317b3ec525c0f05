package io.klaimflow.system;

import static org.assertj.core.api.Assertions.assertThat;

import io.klaimflow.system.harness.Result;
import io.klaimflow.system.harness.Workspace;
import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.apache.commons.io.FileUtils;

/** The project's root as a reader of the manual finds it: {@code ./klaim}, the examples, and no store yet. */
final class Checkout {
    static final Path EXAMPLES = Path.of("../../examples");

    private static final Pattern WORD = Pattern.compile("'([^']*)'|\\S+");

    private final Workspace work;

    Checkout(Workspace work) throws IOException {
        this.work = work;
        FileUtils.copyDirectory(
                EXAMPLES.toFile(), work.folder().resolve("examples").toFile());
    }

    /** Runs a command line of {@code ./klaim} or of an example's script. Of the shell's syntax it may use only single quotes around a whole word. */
    Result run(String line) throws IOException, InterruptedException {
        List<String> words = WORD.matcher(line)
                .results()
                .map(word -> word.group(1) == null ? word.group() : word.group(1))
                .toList();
        if (words.get(0).startsWith("examples/")) {
            return runScript(words);
        }
        assertThat(words).as(line).startsWith("./klaim");
        // The workspace splits its command at spaces, so a word that holds one starts the arguments passed as they are.
        int plain = (int) words.stream().takeWhile(word -> !word.contains(" ")).count();
        String command = String.join(" ", words.subList(1, plain));
        String[] more = words.subList(plain, words.size()).toArray(String[]::new);
        return words.contains("--crash-at") ? work.spawn(command, more).result() : work.klaim(command, more);
    }

    /** The script finds a launcher of the classes under test, and their libraries where a build leaves them. */
    private Result runScript(List<String> words) throws IOException, InterruptedException {
        String classPath = System.getProperty("java.class.path");
        Path root = work.folder();
        work.write(
                "klaim",
                "#!/bin/sh\nexec \"$JAVA_HOME/bin/java\" -cp '" + classPath + "' io.klaimflow.cli.Main \"$@\"\n");
        assertThat(root.resolve("klaim").toFile().setExecutable(true)).isTrue();
        Path libraries = Files.createDirectories(root.resolve("target/app/lib"));
        for (Path entry :
                Stream.of(classPath.split(File.pathSeparator, -1)).map(Path::of).toList()) {
            if (entry.getFileName().toString().startsWith("sqlite-jdbc")) {
                Files.createSymbolicLink(libraries.resolve(entry.getFileName()), entry);
            }
        }
        ProcessBuilder script = new ProcessBuilder(
                        Stream.concat(Stream.of("sh"), words.stream()).toList())
                .directory(root.toFile())
                .redirectOutput(root.resolve("out").toFile())
                .redirectError(root.resolve("err").toFile());
        script.environment().remove("KLAIM_STORE");
        script.environment().put("JAVA_HOME", System.getProperty("java.home"));
        script.environment().put("JDK_JAVA_OPTIONS", "-XX:TieredStopAtLevel=1 -Djava.io.tmpdir=" + root);
        return new Result(
                script.start().waitFor(), Files.readString(root.resolve("out")), Files.readString(root.resolve("err")));
    }
}
