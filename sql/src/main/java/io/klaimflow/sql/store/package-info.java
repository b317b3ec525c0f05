/** The SQL for the store's own tables, which is the same on every database. It may use {@code dialect}. */
@NullMarked
package io.klaimflow.sql.store;

import org.jspecify.annotations.NullMarked;
