/** An instance in memory, and how it is written to a row or a batch and read back. It uses {@code program} and {@code store}. */
@NullMarked
package io.klaimflow.runtime.instance;

import org.jspecify.annotations.NullMarked;
