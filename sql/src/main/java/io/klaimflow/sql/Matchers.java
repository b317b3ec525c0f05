package io.klaimflow.sql;

import io.klaimflow.lang.value.Shape;
import io.klaimflow.runtime.model.Space;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;

/** Keeps the matchers that have an index. For the others it asks each time, since any process may make one. */
final class Matchers {
    private record Key(Space space, Shape shape) {}

    private final Dialect dialect;
    private final Map<Key, Matcher> indexed = new ConcurrentHashMap<>();

    Matchers(Dialect dialect) {
        this.dialect = dialect;
    }

    Matcher get(Session session, Space space, Shape shape) {
        Key key = new Key(space, shape);
        Matcher matcher = indexed.get(key);
        if (matcher == null) {
            matcher = dialect.matcher(session, space, shape);
            if (matcher.isIndexed()) {
                indexed.put(key, matcher);
            }
        }
        return matcher;
    }
}
