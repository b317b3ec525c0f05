/**
 * {@link Dialect}, through which common code reaches what differs between databases, with the sessions and finders that it
 * hands out and their helpers. It uses no other package of this module.
 */
@NullMarked
package io.klaimflow.sql.dialect;

import org.jspecify.annotations.NullMarked;
