package io.klaimflow.sql.store;

import io.klaimflow.runtime.store.Ledger;
import io.klaimflow.sql.dialect.Session;
import io.klaimflow.sql.dialect.Sql;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.List;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.stream.Stream;

/** The tables {@code klaim_stream}, {@code klaim_progress} and {@code klaim_journal}. */
record SqlLedger(Session session) implements Ledger {
    private static final String STREAM =
            "id, program, flow, lane, holding_plan, epoch, phase, txid, token, done, retired, retired_token";
    private static final String PROGRESS =
            "stream, stage, program, source_store, epoch, txid, token, done, total, unconfirmed, onward_token";
    private static final String BATCH = " FROM klaim_journal WHERE stream = ? AND stage = ? AND txid = ? ORDER BY part";

    @Override
    public List<Stream> streams() {
        return session.list(
                "SELECT " + STREAM + " FROM klaim_stream ORDER BY program, flow, lane", SqlLedger::readStream);
    }

    @Override
    public Optional<Stream> stream(String id) {
        return session.first(
                "SELECT " + STREAM + " FROM klaim_stream WHERE id = ?" + session.locked(), SqlLedger::readStream, id);
    }

    @Override
    public Optional<Stream> streamIfFree(String id) {
        return session.first(
                "SELECT " + STREAM + " FROM klaim_stream WHERE id = ?" + session.lockedOrSkipped(),
                SqlLedger::readStream,
                id);
    }

    @Override
    public Stream createStream(Stream s) {
        session.update("""
                INSERT INTO klaim_stream (holding_plan, epoch, phase, txid, token, done, retired, retired_token, id, program, flow, lane)
                VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?) ON CONFLICT DO NOTHING""", Sql.append(stateAndKey(s), s.program(), s.flow(), s.lane()));
        String sql = "SELECT " + STREAM + " FROM klaim_stream WHERE program = ? AND flow = ? AND lane = ?"
                + session.locked();
        return session.first(sql, SqlLedger::readStream, s.program(), s.flow(), s.lane())
                .orElseThrow();
    }

    @Override
    public void update(Stream s) {
        session.send("""
                UPDATE klaim_stream
                SET holding_plan = ?, epoch = ?, phase = ?, txid = ?, token = ?, done = ?, retired = ?, retired_token = ?
                WHERE id = ?""", stateAndKey(s));
    }

    @Override
    public void dropStream(String id) {
        if (session.update("DELETE FROM klaim_stream WHERE id = ? AND phase = ?", id, Phase.CLOSED.name()) == 1) {
            session.update("DELETE FROM klaim_journal WHERE stream = ?", id);
        }
    }

    private static Object[] stateAndKey(Stream s) {
        return new Object[] {
            s.plan(), s.epoch(), s.phase().name(), s.txid(), s.token(), s.done(), s.retired(), s.retiredToken(), s.id()
        };
    }

    @Override
    public List<Progress> progress() {
        return session.list(
                "SELECT " + PROGRESS + " FROM klaim_progress ORDER BY stream, stage", SqlLedger::readProgress);
    }

    @Override
    public Optional<Progress> progress(String stream, String stage) {
        String sql = "SELECT " + PROGRESS + " FROM klaim_progress WHERE stream = ? AND stage = ?" + session.locked();
        return session.first(sql, SqlLedger::readProgress, stream, stage);
    }

    @Override
    public Progress createProgress(Progress p) {
        // Retried if another transaction dropped the row between the two statements.
        Optional<Progress> there = Optional.empty();
        while (there.isEmpty()) {
            session.update("""
                    INSERT INTO klaim_progress (source_store, epoch, txid, token, done, total, unconfirmed, onward_token, stream, stage, program)
                    VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?) ON CONFLICT DO NOTHING""", Sql.append(stateAndKey(p), p.program()));
            there = progress(p.stream(), p.stage());
        }
        return there.get();
    }

    @Override
    public void update(Progress p) {
        session.send("""
                UPDATE klaim_progress
                SET source_store = ?, epoch = ?, txid = ?, token = ?, done = ?, total = ?, unconfirmed = ?, onward_token = ?
                WHERE stream = ? AND stage = ?""", stateAndKey(p));
    }

    private static Object[] stateAndKey(Progress p) {
        return new Object[] {
            p.origin(),
            p.epoch(),
            p.txid(),
            p.token(),
            p.done(),
            p.total(),
            p.unconfirmed(),
            p.onwardToken(),
            p.stream(),
            p.stage()
        };
    }

    @Override
    public void dropProgress(String stream, long belowEpoch) {
        // Deleting the progress row waits for a stage that has it locked, so that stage's entries are pruned too.
        String sql = "DELETE FROM klaim_progress WHERE stream = ? AND epoch < ? RETURNING stage";
        for (String stage : session.strings(sql, stream, belowEpoch)) {
            prune(stream, stage, Long.MAX_VALUE);
        }
    }

    @Override
    public void journal(Entry e) {
        session.send(
                "INSERT INTO klaim_journal (stream, stage, txid, part, token, previous_token, payload) VALUES (?, ?, ?, ?, ?, ?, ?)",
                e.stream(),
                e.stage(),
                e.txid(),
                e.part(),
                e.token(),
                e.previousToken(),
                e.payload());
    }

    @Override
    public List<Entry> journal(String stream, String stage, long txid) {
        Session.ResultReader<Entry> entry =
                row -> new Entry(stream, stage, txid, row.getInt(1), row.getLong(2), row.getLong(3), row.getBytes(4));
        return session.list("SELECT part, token, previous_token, payload" + BATCH, entry, stream, stage, txid);
    }

    @Override
    public OptionalLong previousToken(String stream, String stage, long txid) {
        return session.firstLong("SELECT previous_token" + BATCH + " LIMIT 1", stream, stage, txid);
    }

    @Override
    public void prune(String stream, String stage, long txid) {
        session.send("DELETE FROM klaim_journal WHERE stream = ? AND stage = ? AND txid <= ?", stream, stage, txid);
    }

    private static Stream readStream(ResultSet row) throws SQLException {
        return new Stream(
                row.getString(1),
                row.getString(2),
                row.getString(3),
                row.getInt(4),
                row.getString(5),
                row.getLong(6),
                Phase.valueOf(row.getString(7)),
                row.getLong(8),
                row.getLong(9),
                row.getInt(10),
                row.getLong(11),
                row.getLong(12));
    }

    private static Progress readProgress(ResultSet row) throws SQLException {
        return new Progress(
                row.getString(1),
                row.getString(2),
                row.getString(3),
                row.getString(4),
                row.getLong(5),
                row.getLong(6),
                row.getLong(7),
                row.getInt(8),
                row.getInt(9),
                row.getInt(10),
                row.getLong(11));
    }
}
