/** The dialect of PostgreSQL. It may use {@code dialect} and {@code usertable}. */
@NullMarked
package io.klaimflow.sql.postgres;

import org.jspecify.annotations.NullMarked;
