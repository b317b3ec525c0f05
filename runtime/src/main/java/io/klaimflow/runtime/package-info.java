/** A run of a program, from its takeover until it is drained or stopped. It may use every package below it. */
@NullMarked
package io.klaimflow.runtime;

import org.jspecify.annotations.NullMarked;
