/** The commands, and the dispatch to them. It may use {@code options}, {@code output} and all other modules. */
@NullMarked
package io.klaimflow.cli.commands;

import org.jspecify.annotations.NullMarked;
