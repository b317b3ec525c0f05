/** The dialect of SQLite. It may use {@code dialect} and {@code usertable}. */
@NullMarked
package io.klaimflow.sql.sqlite;

import org.jspecify.annotations.NullMarked;
