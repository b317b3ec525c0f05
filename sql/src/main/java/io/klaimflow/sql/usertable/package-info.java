/**
 * What all databases share in using a user's table as a locality: its definition, its mapping to fields, and reading and
 * writing its rows. It may use {@code dialect}.
 */
@NullMarked
package io.klaimflow.sql.usertable;

import org.jspecify.annotations.NullMarked;
