/** From text to a syntax tree, and what is needed to point back into the text. */
@NullMarked
package io.klaimflow.lang.syntax;

import org.jspecify.annotations.NullMarked;
