package io.klaimflow.sql.dialect;

import java.sql.Connection;
import java.sql.PreparedStatement;
import java.sql.SQLException;
import java.util.Collection;
import java.util.Iterator;
import java.util.LinkedHashMap;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** A connection's prepared statements. When it is full, the least recently used one is closed. */
final class StatementCache {
    private static final int CAPACITY = 256;

    private final Connection connection;
    private final Map<String, PreparedStatement> statements = new LinkedHashMap<>(16, 0.75f, true);
    private String latestSql = "";

    StatementCache(Connection connection) {
        this.connection = connection;
    }

    PreparedStatement get(String sql) throws SQLException {
        PreparedStatement statement = statements.get(sql);
        latestSql = sql;
        if (statement == null) {
            if (statements.size() == CAPACITY) {
                Iterator<PreparedStatement> leastRecent = statements.values().iterator();
                leastRecent.next().close();
                leastRecent.remove();
            }
            statement = connection.prepareStatement(sql);
            statements.put(sql, statement);
        }
        return statement;
    }

    void discardLatest() throws SQLException {
        PreparedStatement latest = statements.remove(latestSql);
        if (latest != null) {
            latest.close();
        }
    }

    Collection<PreparedStatement> all() {
        return statements.values();
    }

    static void bind(PreparedStatement statement, @Nullable Object[] parameters) throws SQLException {
        for (int i = 0; i < parameters.length; i++) {
            statement.setObject(i + 1, parameters[i]);
        }
    }
}
