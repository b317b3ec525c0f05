/** The rules that a syntax tree must keep, and the warnings. Names in processes are checked as they are compiled. It may use {@code syntax}, {@code code} and {@code value}. */
@NullMarked
package io.klaimflow.lang.check;

import org.jspecify.annotations.NullMarked;
