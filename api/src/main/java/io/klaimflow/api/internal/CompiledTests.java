package io.klaimflow.api.internal;

import io.klaimflow.api.CompileException;
import io.klaimflow.api.Diagnostic;
import io.klaimflow.api.RefusalException;
import io.klaimflow.api.TestFile;
import io.klaimflow.lang.Klaim;
import io.klaimflow.lang.TestCompilation;
import io.klaimflow.lang.testing.TestSuite;
import io.klaimflow.lang.value.Failure;
import io.klaimflow.simulation.TestRunner;
import java.nio.file.Path;
import java.util.List;
import java.util.Optional;
import java.util.function.Supplier;

/** A test file, with the runner of its tests. */
public record CompiledTests(List<Case> tests, List<Diagnostic> warnings) implements TestFile {
    public static final String SUFFIX = ".test.klaim";

    /** @param fileName what messages call the file */
    public static CompiledTests compile(Path file, String fileName) {
        String name = String.valueOf(file.getFileName());
        if (!name.endsWith(SUFFIX)) {
            throw new RefusalException(fileName + " is no test file: its name does not end in " + SUFFIX, null);
        }
        DiskFile tests = DiskFile.read(file, fileName);
        String programName = name.substring(0, name.length() - SUFFIX.length()) + ".klaim";
        DiskFile program;
        try {
            program = tests.resolve(programName);
        } catch (Failure e) {
            throw new RefusalException(
                    fileName + " tests the program " + programName + " beside it, which cannot be read: " + e.reason(),
                    null);
        }
        TestCompilation compilation = Klaim.compileTests(tests, programName, program);
        List<Diagnostic> diagnostics = TextDiagnostic.all(compilation.diagnostics(), compilation.text());
        TestSuite suite = compilation.suite();
        if (suite == null) {
            throw new CompileException(fileName, diagnostics);
        }
        TestRunner runner = new TestRunner(suite, fileName, TestRunner.WorkLimit.DEFAULT);
        return new CompiledTests(
                suite.cases().stream()
                        .<Case>map(test -> new Compiled(test, runner))
                        .toList(),
                diagnostics);
    }

    private record Compiled(TestSuite.Case test, TestRunner runner) implements Case {
        @Override
        public String name() {
            return test.name();
        }

        @Override
        public int line() {
            return test.line();
        }

        @Override
        public void run() {
            require(() -> runner.run(test));
        }

        @Override
        public void runWithCrashes() {
            require(() -> runner.runWithCrashes(test));
        }

        private static void require(Supplier<Optional<String>> run) {
            Optional<String> report = ApiFailures.translating(run);
            if (report.isPresent()) {
                throw new AssertionError(report.get());
            }
        }

        @Override
        public String toString() {
            return name();
        }
    }
}
