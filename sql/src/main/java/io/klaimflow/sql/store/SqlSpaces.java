package io.klaimflow.sql.store;

import io.klaimflow.lang.value.Pattern;
import io.klaimflow.lang.value.Shape;
import io.klaimflow.lang.value.Value;
import io.klaimflow.runtime.model.Count;
import io.klaimflow.runtime.model.Limit;
import io.klaimflow.runtime.model.Page;
import io.klaimflow.runtime.model.Seek;
import io.klaimflow.runtime.model.Space;
import io.klaimflow.runtime.store.Buckets;
import io.klaimflow.runtime.store.Spaces;
import io.klaimflow.sql.dialect.Dialect;
import io.klaimflow.sql.dialect.Identifiers;
import io.klaimflow.sql.dialect.RawRow;
import io.klaimflow.sql.dialect.Session;
import io.klaimflow.sql.dialect.Sql;
import java.util.ArrayList;
import java.util.List;
import java.util.OptionalLong;

/** The spaces' tables, and the arrivals that their triggers leave. */
record SqlSpaces(Session session, Dialect dialect, MetadataCache metadata) implements Spaces {
    private static final ProgramQueue ARRIVALS = new ProgramQueue("klaim_arrival");

    @Override
    public void add(Space space, List<List<Value>> tuples) {
        if (!tuples.isEmpty()) {
            dialect.add(session, space, tuples);
        }
    }

    @Override
    public Rows claim(Space space, Pattern pattern, Limit limit) {
        return metadata.finder(session, space, pattern.shape()).claim(session, pattern, limit);
    }

    @Override
    public Rows oldest(Space space, List<Pattern> patterns, Limit limit) {
        long lastId = patterns.size() == 1 ? Long.MAX_VALUE : lastId(space).orElse(Long.MIN_VALUE);
        Rows rows = new Rows(new ArrayList<>(), new ArrayList<>());
        for (Row row : new OldestMatches(session, shape -> metadata.finder(session, space, shape))
                .read(patterns, lastId, limit)) {
            if (row.unreadable() == null) {
                rows.readable().add(row);
            } else {
                rows.unreadable()
                        .addAll(scan(space, row.id() - 1, row.id(), new Limit(1, 0))
                                .unreadable());
            }
        }
        return rows;
    }

    @Override
    public boolean canClaim(Space space, Pattern pattern) {
        return metadata.finder(session, space, pattern.shape()).canClaim(session, pattern);
    }

    @Override
    public List<Page<Row>> find(Space space, Shape shape, List<Seek<List<Value>>> seeks, long maxBytes) {
        return metadata.finder(session, space, shape).find(session, seeks, maxBytes);
    }

    @Override
    public Rows scan(Space space, long afterId, long lastId, Limit limit) {
        String sql = "SELECT id, " + dialect.syntax().tupleSize() + " AS size, tuple FROM "
                + Identifiers.quotedTable(space) + " WHERE id > ? AND id <= ? ORDER BY id";
        return RawRow.parseAll(session.listUpTo(sql, limit, RawRow::read, afterId, lastId));
    }

    @Override
    public void remove(Space space, List<Long> ids) {
        session.deleteAll(Identifiers.quotedTable(space), ids);
    }

    @Override
    public long count(Space space) {
        return session.singleLong("SELECT count(*) FROM " + Identifiers.quotedTable(space));
    }

    @Override
    public Count size(Space space) {
        return new RowCounter(session, Identifiers.quotedTable(space)).count();
    }

    @Override
    public OptionalLong lastId(Space space) {
        return new RowCounter(session, Identifiers.quotedTable(space)).lastIdUpTo(Long.MAX_VALUE);
    }

    @Override
    public Page<Row> search(Space space, Pattern pattern, long afterId, long lastId, Limit limit) {
        Page<Row> page = metadata.finder(session, space, pattern.shape())
                .findUpTo(session, new Seek<>(pattern.key(), afterId, limit.rows()), lastId, limit.bytes());
        return new Page<>(
                page.rows().stream().filter(row -> row.unreadable() == null).toList(), page.lastId(), page.more());
    }

    @Override
    public List<Arrival> arrivalsFor(String program, Buckets buckets, int limit) {
        return arrivals(program, " AND buckets = " + buckets.mask(), limit);
    }

    @Override
    public List<Arrival> arrivalsNotFor(String program, List<Buckets> buckets, int limit) {
        return arrivals(program, Sql.join(buckets, "", some -> " AND buckets <> " + some.mask()), limit);
    }

    private List<Arrival> arrivals(String program, String condition, int limit) {
        List<Long> growing = new ArrayList<>();
        List<Arrival> arrivals = ARRIVALS.oldest(
                session,
                program,
                "0 AS size, space, first_row, last_row, growing",
                condition,
                new Limit(limit, 0),
                row -> {
                    if (row.getInt(6) != 0) {
                        growing.add(row.getLong(1));
                    }
                    return new Arrival(row.getLong(1), new Space(row.getString(3)), row.getLong(4), row.getLong(5));
                });
        if (session.writes()) {
            // Otherwise a row that this transaction adds could join an arrival that it then deletes, and wake nobody.
            growing.forEach(id -> session.update("UPDATE klaim_arrival SET growing = 0 WHERE id = ?", id));
        }
        return arrivals;
    }

    @Override
    public void announce(String program, List<Arrival> arrivals, Buckets buckets) {
        session.insertAll(
                ARRIVALS.table(),
                List.of("program", "space", "first_row", "last_row", "buckets"),
                arrivals,
                arrival -> new Object[] {
                    program, arrival.space().name(), arrival.firstRow(), arrival.lastRow(), buckets.mask()
                });
    }

    @Override
    public void settle(List<Long> arrivalIds) {
        session.delete(ARRIVALS.table(), "id", arrivalIds);
    }

    @Override
    public void narrow(long arrivalId, long firstRow) {
        session.update("UPDATE klaim_arrival SET first_row = ? WHERE id = ?", firstRow, arrivalId);
    }
}
