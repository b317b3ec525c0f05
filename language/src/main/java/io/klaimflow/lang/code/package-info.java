/** A checked program as a graph of steps, which is what the runtime plans and runs. */
@NullMarked
package io.klaimflow.lang.code;

import org.jspecify.annotations.NullMarked;
