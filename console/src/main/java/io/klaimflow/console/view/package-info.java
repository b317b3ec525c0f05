/** Reads the stores into what the console and the metrics show. */
@NullMarked
package io.klaimflow.console.view;

import org.jspecify.annotations.NullMarked;
