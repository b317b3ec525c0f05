/** Reads where a PostgreSQL database is, as libpq and the JDBC driver spell it. It connects to nothing, and uses no other package of this module. */
@NullMarked
package io.klaimflow.sql.postgres.url;

import org.jspecify.annotations.NullMarked;
