/**
 * The terminal, and how tuples, plans, traces and progress are shown on it. It may use the language, the runtime and
 * {@code files}, but no other package of the command line.
 */
@NullMarked
package io.klaimflow.cli.output;

import org.jspecify.annotations.NullMarked;
