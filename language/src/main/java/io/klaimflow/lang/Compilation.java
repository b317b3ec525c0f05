package io.klaimflow.lang;

import io.klaimflow.lang.code.Program;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * The outcome of compiling a text.
 *
 * @param program null exactly if there is an error among the diagnostics
 * @param diagnostics in the order of the text
 * @param text with what it imports; the diagnostics point into it
 */
public record Compilation(@Nullable Program program, List<Diagnostic> diagnostics, String text) {}
