package io.klaimflow.cli.options;

import io.klaimflow.api.CompileException;
import io.klaimflow.api.TestFile;
import io.klaimflow.api.internal.CompiledTests;
import io.klaimflow.cli.output.CliEnvironment;
import io.klaimflow.cli.output.Terminal;
import io.klaimflow.runtime.error.Refusal;
import io.klaimflow.runtime.protocol.trace.Message;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.LinkOption;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;

/** Finds the test files that a command's arguments stand for. */
public final class TestFiles {
    private static final String PROGRAM_SUFFIX = ".klaim";

    private TestFiles() {}

    /**
     * Each once, by its path from where its argument begins. A program's file stands for the tests beside it.
     *
     * @throws Refusal if an argument leads to none
     */
    public static List<String> find(List<String> arguments, CliEnvironment environment) {
        Map<Path, String> found = new LinkedHashMap<>();
        for (String argument : arguments.isEmpty() ? List.of(".") : arguments) {
            Path path = environment.path(argument);
            for (String file : Files.isDirectory(path) ? inFolder(path, argument) : List.of(testsOf(argument))) {
                found.putIfAbsent(environment.path(file).normalize(), file);
            }
        }
        return List.copyOf(found.values());
    }

    public static boolean isOne(String file) {
        return file.endsWith(CompiledTests.SUFFIX);
    }

    private static String testsOf(String file) {
        if (!file.endsWith(PROGRAM_SUFFIX)) {
            throw new Refusal(file + " is neither a folder nor a file named *" + CompiledTests.SUFFIX);
        }
        return isOne(file) ? file : file.substring(0, file.length() - PROGRAM_SUFFIX.length()) + CompiledTests.SUFFIX;
    }

    private static List<String> inFolder(Path folder, String name) {
        List<String> files = new ArrayList<>();
        collect(folder, name.equals(".") ? "" : name.endsWith("/") ? name : name + "/", files);
        if (files.isEmpty()) {
            throw new Refusal("there is no file named *" + CompiledTests.SUFFIX + " in "
                    + (name.equals(".") ? "this folder" : name) + " or below it");
        }
        return files;
    }

    /** It leaves out what is hidden, and links to folders, which could lead in a circle. */
    private static void collect(Path folder, String prefix, List<String> files) {
        List<Path> entries;
        try (Stream<Path> listed = Files.list(folder)) {
            entries = listed.sorted().toList();
        } catch (IOException e) {
            throw TextFiles.cannotRead(prefix.isEmpty() ? "this folder" : prefix, e);
        }
        for (Path entry : entries) {
            String name = entry.getFileName().toString();
            if (name.startsWith(".")) {
                continue;
            }
            if (Files.isDirectory(entry, LinkOption.NOFOLLOW_LINKS)) {
                collect(entry, prefix + name + "/", files);
            } else if (isOne(name) && Files.isRegularFile(entry)) {
                files.add(prefix + name);
            }
        }
    }

    /** Prints the warnings, or prints the errors and then throws {@link CompileException}. */
    public static TestFile compile(String file, Terminal terminal) {
        try {
            TestFile tests = CompiledTests.compile(terminal.environment().path(file), file);
            ProgramFile.report(Message.Level.WARNING, tests.warnings(), file, terminal);
            return tests;
        } catch (CompileException e) {
            ProgramFile.report(Message.Level.ERROR, e.errors(), file, terminal);
            throw e;
        }
    }
}
