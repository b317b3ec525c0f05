package io.klaimflow.sql.store;

import io.klaimflow.lang.value.Hashes;
import io.klaimflow.lang.value.Json;
import io.klaimflow.lang.value.Value;
import io.klaimflow.runtime.model.Page;
import io.klaimflow.runtime.model.Seek;
import io.klaimflow.runtime.store.Buckets;
import io.klaimflow.runtime.store.Keys;
import io.klaimflow.sql.dialect.Dialect;
import io.klaimflow.sql.dialect.Session;
import java.nio.ByteBuffer;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.Collection;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** The tables {@code klaim_key} and {@code klaim_held}. */
record SqlKeys(Session session, Dialect.Syntax syntax) implements Keys {
    private static final String KEYS =
            "SELECT id, match_key, text_id, step, holder, running, held FROM klaim_key WHERE queue = ?";

    private static final List<String> KEY_COLUMNS = List.of(
            "queue", "program", "locality", "match_key", "bucket", "text_id", "step", "holder", "running", "held");

    /** The value of the column {@code queue} in an owner's rows: a hash, which is shorter to index than the names. */
    private static long queue(Owner owner) {
        return ByteBuffer.wrap(Hashes.sha256(owner.program() + "\n" + owner.locality()))
                .getLong();
    }

    @Override
    public List<Row> find(Owner owner, Collection<String> keys) {
        return session.list(
                KEYS + " AND match_key " + syntax.amongStrings(),
                SqlKeys::read,
                queue(owner),
                Json.writeTuple(keys.stream().<Value>map(Value.Str::new).toList()));
    }

    @Override
    public List<Row> due(Owner owner, String text, Buckets buckets, int limit) {
        return due("text_id = ? AND ((" + buckets.mask() + " >> bucket) & 1) = 1", owner, text, limit);
    }

    @Override
    public List<Row> dueOfOtherTexts(Owner owner, String text, int limit) {
        return due("text_id <> ?", owner, text, limit);
    }

    private List<Row> due(String condition, Owner owner, String text, int limit) {
        return session.list(
                KEYS + " AND running = 0 AND " + condition + " ORDER BY " + Session.INDEXED_ID + " LIMIT ? + 0",
                SqlKeys::read,
                queue(owner),
                text,
                limit);
    }

    private static Row read(ResultSet row) throws SQLException {
        String key = InstanceColumns.text(row, 2);
        String text = InstanceColumns.text(row, 3);
        return new Row(
                row.getLong(1), new Key(key, text, row.getInt(4), row.getLong(5), row.getLong(6), row.getLong(7)));
    }

    @Override
    public void replace(Owner owner, List<Long> rows, List<Key> keys) {
        long queue = queue(owner);
        session.deleteAll("klaim_key", rows);
        session.insertAll("klaim_key", KEY_COLUMNS, keys, key -> new Object[] {
            queue,
            owner.program(),
            owner.locality(),
            key.key(),
            Buckets.of(key.key()),
            key.text(),
            key.position(),
            key.holder(),
            key.running(),
            key.held()
        });
    }

    @Override
    public void hold(Owner owner, List<Held> tuples) {
        long queue = queue(owner);
        session.insertAll(
                "klaim_held",
                List.of("queue", "match_key", "tuple", "history"),
                tuples,
                held -> new @Nullable Object[] {
                    queue,
                    held.key(),
                    Json.writeTuple(held.tuple()),
                    held.history() == null ? null : held.history().encode()
                });
    }

    @Override
    public List<Page<Held>> held(Owner owner, List<Seek<String>> seeks, long maxBytes) {
        long queue = queue(owner);
        Session.SeekQuery sql = (key, afterId) ->
                "SELECT id, octet_length(tuple) AS size, tuple, history FROM klaim_held WHERE queue = " + queue
                        + " AND match_key = " + key + " AND " + Session.INDEXED_ID + " > " + afterId + " ORDER BY "
                        + Session.INDEXED_ID;
        return session.seek(
                sql,
                seeks,
                maxBytes,
                (seek, row) -> new Held(
                        row.getLong(1),
                        seeks.get(seek).key(),
                        Json.parseRow(row.getBytes(3)),
                        InstanceColumns.history(row, 4)));
    }

    @Override
    public void removeHeld(List<Long> ids) {
        session.deleteAll("klaim_held", ids);
    }

    @Override
    public long freeAll(String program) {

        return (long) session.update("DELETE FROM klaim_key WHERE program = ? AND held = 0", program)
                + session.update("UPDATE klaim_key SET running = 0 WHERE program = ? AND running > 0", program);
    }

    @Override
    public List<Busy> withHeld(String program, long afterId, int limit) {
        return session.list(
                "SELECT id, locality, match_key, held, running FROM klaim_key WHERE program = ? AND held > 0 AND id > ? ORDER BY id LIMIT ? + 0",
                row -> new Busy(row.getLong(1), row.getString(2), row.getString(3), row.getLong(4), row.getLong(5) > 0),
                program,
                afterId,
                limit);
    }
}
