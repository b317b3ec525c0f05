package io.klaimflow.api;

import io.klaimflow.api.internal.CompiledTests;
import java.nio.file.Path;
import java.util.List;

/**
 * The tests in a file such as {@code orders.test.klaim}, of the program {@code orders.klaim} beside it. They run as under {@code klaim test}.
 *
 * <pre>{@code
 * TestFile.compile(Path.of("orders.test.klaim")).tests().stream().map(test -> dynamicTest(test.name(), test::run))
 * }</pre>
 */
public interface TestFile {
    /**
     * Checks and compiles the tests and their program.
     *
     * @throws CompileException if either has errors
     * @throws RefusalException if either cannot be read, or the name does not end in {@code .test.klaim}
     */
    static TestFile compile(Path file) {
        return CompiledTests.compile(file, file.toString());
    }

    /** In the order of the text. There is at least one. */
    List<Case> tests();

    /** Of the tests and of the program, which counts as an imported file. */
    List<Diagnostic> warnings();

    /** One test. Each run has scratch stores and a clock of its own, so any number can run at once. */
    interface Case {
        /** No other test of the file has it. */
        String name();

        /** Where it begins, counted from 1. */
        int line();

        /** @throws AssertionError with the report as its message, if the test fails */
        void run();

        /** Like {@link #run}, and then again with a crash of the program before and after each of its commits. */
        void runWithCrashes();
    }
}
