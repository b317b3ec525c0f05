/** A checked program as a graph of steps, which is what the runtime plans and runs. It may use {@code value}. */
@NullMarked
package io.klaimflow.lang.code;

import org.jspecify.annotations.NullMarked;
