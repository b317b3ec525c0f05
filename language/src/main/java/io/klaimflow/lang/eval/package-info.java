/** What operators and functions do with values. All of it throws a Failure for operands that it cannot take. It may use {@code code} and {@code value}. */
@NullMarked
package io.klaimflow.lang.eval;

import org.jspecify.annotations.NullMarked;
