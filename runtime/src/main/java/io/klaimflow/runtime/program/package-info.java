/** A program's texts, and what can be known of their steps without running them. It uses the language and {@code store}'s names for localities. */
@NullMarked
package io.klaimflow.runtime.program;

import org.jspecify.annotations.NullMarked;
