/** From a syntax tree to steps. This is also where names are resolved, and unknown ones reported. */
@NullMarked
package io.klaimflow.lang.compile;

import org.jspecify.annotations.NullMarked;
