package io.klaimflow.sql;

import io.klaimflow.lang.value.Pattern;
import io.klaimflow.runtime.store.Limit;
import io.klaimflow.runtime.store.Spaces;

/** The SQL that finds the tuples of one shape in one space. */
interface Matcher {
    String createIndex();

    /** For {@link Session#seek}, with keys as JSON arrays: every match, and maybe near misses, as id, size and tuple. */
    String candidates();

    /** The same, of the rows up to this id. */
    default String candidatesUpTo(long lastId) {
        // The bound is on the very expression that orders the rows, so that it ends the walk of any index.
        int orderBy = candidates().lastIndexOf(" ORDER BY ");
        String id = candidates().substring(orderBy + " ORDER BY ".length());
        return candidates().substring(0, orderBy) + " AND " + id + " <= " + lastId + " ORDER BY " + id;
    }

    /** See {@link Spaces#claim}. */
    Spaces.Rows claim(Session session, Pattern pattern, Limit limit);

    /** See {@link Spaces#canClaim}. */
    boolean canClaim(Session session, Pattern pattern);
}
