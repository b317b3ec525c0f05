package io.klaimflow.sql.store;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.klaimflow.lang.value.Json;
import io.klaimflow.runtime.model.CauseCount;
import io.klaimflow.runtime.model.Limit;
import io.klaimflow.runtime.model.Parent;
import io.klaimflow.runtime.store.DeadLetters;
import io.klaimflow.sql.dialect.Session;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.List;
import java.util.Optional;

/** The table {@code klaim_dead}. Dead letters quote bad data, so they are stored in a way that accepts any character. */
record SqlDeadLetters(Session session) implements DeadLetters {
    private static final String TABLE = "klaim_dead";
    private static final List<String> COLUMNS =
            InstanceColumns.columns("line", "cause", "in_doubt", "refused", "at_ms");
    private static final String FIELDS = "id, " + InstanceColumns.SIZE
            + " + octet_length(cause) + coalesce(octet_length(refused), 0) AS size, " + String.join(", ", COLUMNS);

    @Override
    public void add(List<Letter> letters) {
        session.insertAll(TABLE, COLUMNS, letters, letter -> {
            String refused = letter.refused();
            return InstanceColumns.values(
                    letter.program(),
                    letter.instance(),
                    letter.line(),
                    letter.cause().replace("\0", "\\u0000"),
                    letter.inDoubt() ? 1 : 0,
                    refused == null ? null : refused.getBytes(UTF_8),
                    letter.atMillis());
        });
    }

    @Override
    public List<Row> list(long afterId, Limit limit) {
        return session.listUpTo(
                "SELECT " + FIELDS + " FROM klaim_dead WHERE id > ? ORDER BY id",
                limit,
                row -> new Row(row.getLong(1), read(row)),
                afterId);
    }

    @Override
    public Optional<Letter> take(long id) {
        return session.first("DELETE FROM klaim_dead WHERE id = ? RETURNING " + FIELDS, SqlDeadLetters::read, id);
    }

    @Override
    public List<CauseCount> causes(String program) {
        return InstanceColumns.causes(session, TABLE, "line", "cause", program);
    }

    @Override
    public List<Parent> keyedParents(String program) {
        // A letter that is still claimed only wants its key.
        return session
                .list(
                        "SELECT DISTINCT parent FROM klaim_dead WHERE program = ? AND parent IS NOT NULL AND instance_state <> 'claimed'",
                        row -> Parent.of(Json.parse(row.getString(1))),
                        program)
                .stream()
                .filter(Parent::hasKey)
                .toList();
    }

    private static Letter read(ResultSet row) throws SQLException {
        byte[] refused = row.getBytes(InstanceColumns.OWN + 3);
        return new Letter(
                InstanceColumns.program(row),
                InstanceColumns.read(row),
                row.getInt(InstanceColumns.OWN),
                row.getString(InstanceColumns.OWN + 1),
                row.getInt(InstanceColumns.OWN + 2) != 0,
                refused == null ? null : new String(refused, UTF_8),
                row.getLong(InstanceColumns.OWN + 4));
    }
}
