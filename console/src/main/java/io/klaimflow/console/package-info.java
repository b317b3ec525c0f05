/** The HTTP server of the console. It keeps nothing that matters: every answer comes from the stores. It may use {@code view} and the runtime. */
@NullMarked
package io.klaimflow.console;

import org.jspecify.annotations.NullMarked;
