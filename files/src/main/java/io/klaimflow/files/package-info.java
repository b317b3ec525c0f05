/** Reads tuples from text, and from JSON in particular. It may use only the language: callers open the files. */
@NullMarked
package io.klaimflow.files;

import org.jspecify.annotations.NullMarked;
