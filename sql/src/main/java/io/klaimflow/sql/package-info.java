/**
 * Stores on SQLite and PostgreSQL. The classes named {@code Sql...} hold the SQL that both run. What differs is behind
 * {@code Dialect} and the {@code Session} and {@code Matcher} that it makes.
 */
@NullMarked
package io.klaimflow.sql;

import org.jspecify.annotations.NullMarked;
