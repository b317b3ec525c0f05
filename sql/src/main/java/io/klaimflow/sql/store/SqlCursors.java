package io.klaimflow.sql.store;

import io.klaimflow.runtime.store.Cursors;
import io.klaimflow.sql.dialect.Session;
import java.util.Optional;

/** The table {@code klaim_cursor}. */
record SqlCursors(Session session) implements Cursors {
    @Override
    public Optional<String> position(String program, String locality) {
        return session.first(
                "SELECT reached FROM klaim_cursor WHERE program = ? AND locality = ?" + session.locked(),
                row -> row.getString(1),
                program,
                locality);
    }

    @Override
    public void create(String program, String locality, String position) {
        session.update(
                "INSERT INTO klaim_cursor (program, locality, reached) VALUES (?, ?, ?) ON CONFLICT DO NOTHING",
                program,
                locality,
                position);
    }

    @Override
    public void move(String program, String locality, String position) {
        session.update(
                "UPDATE klaim_cursor SET reached = ? WHERE program = ? AND locality = ?", position, program, locality);
    }
}
