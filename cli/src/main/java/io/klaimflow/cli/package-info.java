/** The {@code klaim} command: its arguments, its input files and everything that it prints. */
@NullMarked
package io.klaimflow.cli;

import org.jspecify.annotations.NullMarked;
