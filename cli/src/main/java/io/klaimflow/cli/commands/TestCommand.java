package io.klaimflow.cli.commands;

import io.klaimflow.api.CompileException;
import io.klaimflow.api.TestFile;
import io.klaimflow.api.internal.DiskFile;
import io.klaimflow.cli.options.TestFiles;
import io.klaimflow.cli.output.ExitStatus;
import io.klaimflow.cli.output.Humanize;
import io.klaimflow.cli.output.JunitXml;
import io.klaimflow.cli.output.Printable;
import io.klaimflow.cli.output.Terminal;
import io.klaimflow.cli.output.TestResult;
import io.klaimflow.runtime.error.Refusal;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(
        description = "Run the tests in *.test.klaim files, on scratch stores and in simulated time.",
        footer = "%nNo configured site is contacted: the tests play the services and topics.")
final class TestCommand extends Subcommand {
    @Parameters(paramLabel = "FILE_OR_FOLDER", description = "Test files, or folders to search. Default: this folder.")
    List<String> places = new ArrayList<>();

    @Option(names = "--junit", paramLabel = "FILE", description = "Write the results there as JUnit XML.")
    @Nullable
    String junit;

    @Option(names = "--crash", description = "Also crash the program before and after each commit of each test.")
    boolean crash;

    @Override
    int run(Terminal terminal) {
        // At once, so that a wrong path shows before the tests run, and no earlier results pass for these.
        writeJunit(terminal, "");
        List<TestResult> results = new ArrayList<>();
        compile(terminal).forEach((file, tests) -> {
            print(terminal, Printable.line(file) + "\n");
            for (TestFile.Case test : tests.tests()) {
                TestResult result = run(terminal, file, test);
                results.add(result);
                print(terminal, text(result));
            }
        });
        writeJunit(terminal, JunitXml.of(results));
        long failed = results.stream().filter(TestResult::failed).count();
        print(
                terminal,
                Humanize.count(results.size() - failed, "test") + " passed"
                        + (failed == 0 ? "" : ", " + Humanize.number(failed) + " failed") + ".\n");
        return failed == 0 ? ExitStatus.DONE : ExitStatus.FAILED;
    }

    /** The errors of all files are shown before any is thrown. */
    private Map<String, TestFile> compile(Terminal terminal) {
        Map<String, TestFile> files = new LinkedHashMap<>();
        CompileException refused = null;
        for (String file : TestFiles.find(places, terminal.environment())) {
            try {
                files.put(file, TestFiles.compile(file, terminal));
            } catch (CompileException e) {
                refused = e;
            }
        }
        if (refused != null) {
            throw refused;
        }
        return files;
    }

    @SuppressWarnings("AssertionFailureIgnored") // It is how a test of the user's tells of its failure.
    private TestResult run(Terminal terminal, String file, TestFile.Case test) {
        long startNanos = System.nanoTime();
        String report = null;
        try {
            if (crash) {
                terminal.progress("Crashing at each commit of " + Printable.line(test.name()));
                test.runWithCrashes();
            } else {
                test.run();
            }
        } catch (AssertionError failure) {
            report = String.valueOf(failure.getMessage());
        } finally {
            terminal.eraseProgress();
        }
        return new TestResult(
                file, test.name(), test.line(), TimeUnit.NANOSECONDS.toMillis(System.nanoTime() - startNanos), report);
    }

    private static String text(TestResult result) {
        String report = result.report();
        return (report == null ? "  ok      " : "  FAILED  ") + Printable.line(result.name()) + "\n"
                + (report == null ? "" : Printable.lines(report).indent(4));
    }

    private static void print(Terminal terminal, String text) {
        try {
            terminal.print(text);
        } catch (Terminal.OutputClosed e) {
            // The exit status and the XML must tell of every test all the same.
        }
    }

    private void writeJunit(Terminal terminal, String xml) {
        if (junit == null) {
            return;
        }
        // `--junit` with its value forgotten would take a test file for it.
        if (junit.endsWith(".klaim")) {
            throw new Refusal("--junit would overwrite " + junit + "; give it a file such as results.xml");
        }
        try {
            Path path = terminal.environment().path(junit).toAbsolutePath();
            if (path.getParent() != null && !Files.exists(path.getParent())) {
                Files.createDirectories(path.getParent());
            }
            Files.writeString(path, xml);
        } catch (IOException e) {
            throw new Refusal("cannot write " + junit + ": " + DiskFile.cause(e));
        }
    }
}
