package io.klaimflow.sql;

import io.klaimflow.runtime.model.UserTable;
import io.klaimflow.runtime.store.UserRows;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.TimeUnit;
import java.util.function.Function;

/** Keeps what the database has said of users' tables, but only briefly, since they may be altered while a program runs. */
final class UserTables {
    private static final long TRUST_NANOS = TimeUnit.SECONDS.toNanos(1);

    private record Described(Function<Session, UserRows> rows, long atNanos) {}

    private final Dialect dialect;
    private final Map<UserTable, Described> described = new ConcurrentHashMap<>();

    UserTables(Dialect dialect) {
        this.dialect = dialect;
    }

    UserRows rows(Session session, UserTable table) {
        Described known = described.get(table);
        return known != null && System.nanoTime() - known.atNanos() < TRUST_NANOS
                ? known.rows().apply(session)
                : rowsAfresh(session, table);
    }

    UserRows rowsAfresh(Session session, UserTable table) {
        Function<Session, UserRows> rows = dialect.describe(session, table);
        described.put(table, new Described(rows, System.nanoTime()));
        return rows.apply(session);
    }
}
