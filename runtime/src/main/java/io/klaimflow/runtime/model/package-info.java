/** The plain values that the stores and the interpreter share. It may use the language only. */
@NullMarked
package io.klaimflow.runtime.model;

import org.jspecify.annotations.NullMarked;
