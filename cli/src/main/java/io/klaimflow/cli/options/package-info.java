/**
 * The groups of options that commands share, and the reading of what they name: programs, {@code klaim.toml} and input
 * files. It may use {@code output} and other modules, but not {@code commands}.
 */
@NullMarked
package io.klaimflow.cli.options;

import org.jspecify.annotations.NullMarked;
