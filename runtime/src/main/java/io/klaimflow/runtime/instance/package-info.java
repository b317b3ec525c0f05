/** An instance in memory, and how it is written to a row or a batch and read back. It may use {@code program}, {@code store} and {@code model}. */
@NullMarked
package io.klaimflow.runtime.instance;

import org.jspecify.annotations.NullMarked;
