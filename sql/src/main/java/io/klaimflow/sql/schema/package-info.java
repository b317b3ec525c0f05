/** Creates the store's tables, and migrates stores of earlier formats. It may use {@code dialect} and {@code store}. */
@NullMarked
package io.klaimflow.sql.schema;

import org.jspecify.annotations.NullMarked;
