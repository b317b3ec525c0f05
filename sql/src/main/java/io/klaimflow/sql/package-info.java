/**
 * Stores on SQLite and PostgreSQL: the entry points for other modules. It may use every package below it, and is the only
 * one that chooses between {@code postgres} and {@code sqlite}.
 */
@NullMarked
package io.klaimflow.sql;

import org.jspecify.annotations.NullMarked;
