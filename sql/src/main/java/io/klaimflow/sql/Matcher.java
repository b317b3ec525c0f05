package io.klaimflow.sql;

import io.klaimflow.lang.value.Json;
import io.klaimflow.lang.value.Pattern;
import io.klaimflow.lang.value.Shape;
import io.klaimflow.lang.value.Value;
import io.klaimflow.runtime.model.Limit;
import io.klaimflow.runtime.model.Page;
import io.klaimflow.runtime.model.Seek;
import io.klaimflow.runtime.store.Spaces;
import java.util.List;

/** The SQL that finds the tuples of one shape in one space. */
interface Matcher {
    boolean isIndexed();

    /** See {@link Spaces#find}. */
    List<Page<Spaces.Row>> find(Session session, List<Seek<List<Value>>> seeks, long maxBytes);

    /** The same for one seek, among the rows up to this id. */
    Page<Spaces.Row> findUpTo(Session session, Seek<List<Value>> seek, long lastId, long maxBytes);

    /** The same for one seek. In a write the rows are locked, and those that another transaction has locked are passed over. */
    Page<Spaces.Row> findToClaim(Session session, Seek<List<Value>> seek, long maxBytes);

    /** See {@link Spaces#claim}. */
    Spaces.Rows claim(Session session, Pattern pattern, Limit limit);

    /** See {@link Spaces#canClaim}. */
    boolean canClaim(Session session, Pattern pattern);

    /** @param candidates for {@link Session#seek}, with keys as JSON arrays: every match, and maybe near misses, as id, size and tuple */
    static List<Page<Spaces.Row>> seek(
            Session session, String candidates, Shape shape, List<Seek<List<Value>>> seeks, long maxBytes) {
        List<Seek<String>> spelled = seeks.stream()
                .map(seek -> new Seek<>(Json.writeTuple(seek.key()), seek.afterId(), seek.rows()))
                .toList();
        return session.seek(candidates, spelled, maxBytes, (seek, row) -> RawRow.read(row)
                .matching(new Pattern(shape, seeks.get(seek).key())));
    }
}
