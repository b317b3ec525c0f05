/** From text to a syntax tree, and what is needed to point back into the text. It may use {@code code} and {@code value}. */
@NullMarked
package io.klaimflow.lang.syntax;

import org.jspecify.annotations.NullMarked;
