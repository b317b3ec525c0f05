package io.klaimflow.sql.store;

import io.klaimflow.runtime.store.Continuations;
import io.klaimflow.sql.dialect.Session;
import java.util.List;
import java.util.Optional;
import java.util.OptionalLong;

/** The table {@code klaim_continuation}. */
record SqlContinuations(Session session) implements Continuations {
    private static final String FIRST = " FROM klaim_continuation WHERE stream = ? ORDER BY rank DESC, id LIMIT 1";

    @Override
    public void add(String program, String stream, List<Chunk> chunks) {
        List<String> columns = List.of("program", "stream", "rank", "instances", "stalled", "payload");
        session.insertAll("klaim_continuation", columns, chunks, chunk ->
                new Object[] {program, stream, chunk.rank(), chunk.instances(), chunk.stalled(), chunk.payload()});
    }

    @Override
    public OptionalLong firstRank(String stream) {
        return session.firstLong("SELECT rank" + FIRST, stream);
    }

    @Override
    public Optional<Chunk> take(String stream) {
        session.requireWrite();
        return session.first(
                "DELETE FROM klaim_continuation WHERE id = (SELECT id" + FIRST
                        + ") RETURNING rank, instances, stalled, payload",
                row -> new Chunk(row.getLong(1), row.getInt(2), row.getInt(3), row.getBytes(4)),
                stream);
    }

    @Override
    public long stalled(String stream, long rank) {
        String sql = "SELECT coalesce(sum(stalled), 0) FROM klaim_continuation WHERE stream = ? AND rank = ?";
        return session.singleLong(sql, stream, rank);
    }

    @Override
    public long count() {
        return session.singleLong("SELECT coalesce(sum(instances), 0) FROM klaim_continuation");
    }
}
