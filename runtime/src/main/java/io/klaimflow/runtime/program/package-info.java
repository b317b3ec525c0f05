/** A program's texts, and what can be known of their steps without running them. It may use {@code model} and {@code error}. */
@NullMarked
package io.klaimflow.runtime.program;

import org.jspecify.annotations.NullMarked;
