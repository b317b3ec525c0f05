/** Reads the stores into what the console and the metrics show. It may use the runtime. */
@NullMarked
package io.klaimflow.console.view;

import org.jspecify.annotations.NullMarked;
