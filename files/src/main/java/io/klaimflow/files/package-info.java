/** Reads and writes tuples as CSV, TSV and JSON. It may use only the language: callers open the files. */
@NullMarked
package io.klaimflow.files;

import org.jspecify.annotations.NullMarked;
