/** Turns the tests of a program into a second program. It may use {@code check}, {@code syntax}, {@code code} and {@code value}. */
@NullMarked
package io.klaimflow.lang.testing;

import org.jspecify.annotations.NullMarked;
