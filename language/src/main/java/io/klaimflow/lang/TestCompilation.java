package io.klaimflow.lang;

import io.klaimflow.lang.testing.TestSuite;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * The outcome of compiling a test file with its program.
 *
 * @param suite null exactly if there is an error among the diagnostics
 * @param text of all the files; the diagnostics point into it, and its own file is the test file
 */
public record TestCompilation(@Nullable TestSuite suite, List<Diagnostic> diagnostics, String text) {}
