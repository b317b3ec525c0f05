/** The HTTP server of the console. It keeps nothing that matters: every answer comes from the stores. */
@NullMarked
package io.klaimflow.console;

import org.jspecify.annotations.NullMarked;
