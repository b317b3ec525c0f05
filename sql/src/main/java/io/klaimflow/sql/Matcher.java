package io.klaimflow.sql;

import io.klaimflow.lang.value.Pattern;
import io.klaimflow.runtime.store.Limit;
import io.klaimflow.runtime.store.Spaces;

/** The SQL that finds the tuples of one shape in one space. */
interface Matcher {
    String createIndex();

    /** For {@link Session#seek}, with keys as JSON arrays: every match, and maybe near misses, as id, size and tuple. */
    String candidates();

    /** See {@link Spaces#claim}. */
    Spaces.Rows claim(Session session, Pattern pattern, Limit limit);

    /** See {@link Spaces#canClaim}. */
    boolean canClaim(Session session, Pattern pattern);
}
