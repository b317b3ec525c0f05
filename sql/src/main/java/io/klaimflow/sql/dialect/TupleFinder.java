package io.klaimflow.sql.dialect;

import io.klaimflow.lang.value.Json;
import io.klaimflow.lang.value.Pattern;
import io.klaimflow.lang.value.Shape;
import io.klaimflow.lang.value.Value;
import io.klaimflow.runtime.model.Limit;
import io.klaimflow.runtime.model.Page;
import io.klaimflow.runtime.model.Seek;
import io.klaimflow.runtime.store.Spaces;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;

/** The SQL that finds the tuples of one shape in one space. */
public interface TupleFinder {
    boolean isIndexed();

    /** Creates an index for the shape. Only finders that are made afterwards use it. */
    void createIndex(Session session);

    /** See {@link Spaces#find}. */
    List<Page<Spaces.Row>> find(Session session, List<Seek<List<Value>>> seeks, long maxBytes);

    /** Like {@link #find} for one seek, among the rows up to this id. */
    Page<Spaces.Row> findUpTo(Session session, Seek<List<Value>> seek, long lastId, long maxBytes);

    /** Like {@link #find} for one seek. A write locks the rows, and skips those that another transaction has locked. */
    Page<Spaces.Row> findToClaim(Session session, Seek<List<Value>> seek, long maxBytes);

    /** See {@link Spaces#claim}. */
    Spaces.Rows claim(Session session, Pattern pattern, Limit limit);

    /** See {@link Spaces#canClaim}. */
    boolean canClaim(Session session, Pattern pattern);

    /** Runs a query that selects id, size and tuple for a key given as a JSON array, and drops the rows that do not match. */
    static List<Page<Spaces.Row>> seek(
            Session session, Session.SeekQuery candidates, Shape shape, List<Seek<List<Value>>> seeks, long maxBytes) {
        List<Seek<String>> spelled = seeks.stream()
                .map(seek -> new Seek<>(Json.writeTuple(seek.key()), seek.afterId(), seek.rows()))
                .toList();
        return session.seek(candidates, spelled, maxBytes, (seek, row) -> RawRow.read(row)
                .matching(new Pattern(shape, seeks.get(seek).key())));
    }

    /** Remembers the texts of a query, which are long enough that building them for each look-up would be slow. */
    static Session.SeekQuery cached(Session.SeekQuery query) {
        Map<List<String>, String> texts = new ConcurrentHashMap<>();
        return (key, afterId) -> texts.computeIfAbsent(List.of(key, afterId), unused -> query.sql(key, afterId));
    }
}
