/** The entry point of {@code klaim}, with its signals and standard streams. It may use all its subpackages. */
@NullMarked
package io.klaimflow.cli;

import org.jspecify.annotations.NullMarked;
