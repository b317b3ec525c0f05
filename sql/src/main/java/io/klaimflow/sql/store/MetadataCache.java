package io.klaimflow.sql.store;

import io.klaimflow.lang.value.Shape;
import io.klaimflow.runtime.model.Space;
import io.klaimflow.runtime.model.UserTable;
import io.klaimflow.runtime.store.UserRows;
import io.klaimflow.sql.dialect.Dialect;
import io.klaimflow.sql.dialect.Session;
import io.klaimflow.sql.dialect.TupleFinder;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.TimeUnit;
import java.util.function.Function;

/** Remembers what the database has said about the indexes of spaces and the definitions of users' tables. */
public final class MetadataCache {
    /** Short, because a user's table may be altered while a program runs. */
    private static final long TABLE_TTL_NANOS = TimeUnit.SECONDS.toNanos(1);

    private record FinderKey(Space space, Shape shape) {}

    private record Indexed(TupleFinder finder, long schemaVersion) {}

    private record Described(Function<Session, UserRows> rows, long atNanos) {}

    private final Dialect dialect;
    private final Map<FinderKey, Indexed> indexed = new ConcurrentHashMap<>();
    private final Map<UserTable, Described> described = new ConcurrentHashMap<>();

    public MetadataCache(Dialect dialect) {
        this.dialect = dialect;
    }

    /** A finder without an index is not kept, since any process may create the index later. */
    TupleFinder finder(Session session, Space space, Shape shape) {
        FinderKey key = new FinderKey(space, shape);
        long version = session.schemaVersion();
        Indexed known = indexed.get(key);
        if (known != null && known.schemaVersion() == version) {
            return known.finder();
        }
        TupleFinder finder = dialect.finder(session, space, shape);
        if (finder.isIndexed()) {
            indexed.put(key, new Indexed(finder, version));
        }
        return finder;
    }

    UserRows rows(Session session, UserTable table) {
        Described known = described.get(table);
        return known != null && System.nanoTime() - known.atNanos() < TABLE_TTL_NANOS
                ? known.rows().apply(session)
                : rowsAfresh(session, table);
    }

    public UserRows rowsAfresh(Session session, UserTable table) {
        Function<Session, UserRows> rows = dialect.describe(session, table);
        described.put(table, new Described(rows, System.nanoTime()));
        return rows.apply(session);
    }
}
