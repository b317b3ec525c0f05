package io.klaimflow.sql.dialect;

import java.sql.PreparedStatement;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Statements that go to the server together, in one round trip. */
public final class Pipeline {
    private final List<String> statements = new ArrayList<>();
    private final List<@Nullable Object> parameters = new ArrayList<>();

    /** @param sql one statement */
    public Pipeline add(String sql, @Nullable Object... values) {
        statements.add(sql);
        parameters.addAll(Arrays.asList(values));
        return this;
    }

    public int size() {
        return statements.size();
    }

    /** Runs them, and gives the statement at the result with this index. */
    public PreparedStatement execute(Session session, int result) throws SQLException {
        PreparedStatement statement = session.prepare(String.join("; ", statements), parameters.toArray());
        statement.execute();
        statement.clearParameters();
        for (int before = result; before > 0; before--) {
            statement.getMoreResults();
        }
        return statement;
    }
}
