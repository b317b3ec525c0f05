/** From a syntax tree to steps. This is also where names are resolved, and unknown ones reported. It may use {@code check}, {@code eval}, and what those use. */
@NullMarked
package io.klaimflow.lang.compile;

import org.jspecify.annotations.NullMarked;
