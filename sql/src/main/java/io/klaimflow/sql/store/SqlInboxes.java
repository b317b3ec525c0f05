package io.klaimflow.sql.store;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.klaimflow.lang.value.Failure;
import io.klaimflow.lang.value.Hashes;
import io.klaimflow.lang.value.Json;
import io.klaimflow.lang.value.Limits;
import io.klaimflow.lang.value.Value;
import io.klaimflow.runtime.model.Count;
import io.klaimflow.runtime.model.Inbox;
import io.klaimflow.runtime.model.Limit;
import io.klaimflow.runtime.store.Capture;
import io.klaimflow.runtime.store.Inboxes;
import io.klaimflow.sql.dialect.Dialect;
import io.klaimflow.sql.dialect.Identifiers;
import io.klaimflow.sql.dialect.RawRow;
import io.klaimflow.sql.dialect.Session;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.Set;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** The inboxes' tables, their list in {@code klaim_inbox}, and the ids of deliveries in {@code klaim_delivery}. */
record SqlInboxes(Session session, Dialect dialect) implements Inboxes {
    /** A row may be of any size, so no more than the start of one that cannot be a tuple is read. */
    private static final String TUPLE = "CASE WHEN octet_length(tuple) > " + 4 * Limits.MAX_VALUE_BYTES
            + " THEN substr(tuple, 1, 100000) ELSE tuple END";

    private static final String OWN = " WHERE program = ? AND locality = ? AND ";
    private static final int HASH_CHARS = 32;
    private static final int SPARE_PRUNES = 1000;

    private record Stored(
            RawRow row,
            long size,
            @Nullable String columns,
            @Nullable String fault) {}

    @Override
    public List<Listed> all() {
        return session.list(
                "SELECT program, locality, capture_facts IS NOT NULL FROM klaim_inbox ORDER BY program, locality",
                row -> new Listed(new Inbox(row.getString(1), row.getString(2)), row.getBoolean(3)));
    }

    @Override
    public boolean isEmpty(Inbox inbox) {
        return start(inbox).isEmpty();
    }

    private OptionalLong start(Inbox inbox) {
        String sql = "SELECT id FROM " + Identifiers.inbox(inbox) + " WHERE id > ? ORDER BY id LIMIT 1";
        return session.start(inbox, afterId -> session.firstLong(sql, afterId));
    }

    @Override
    public Count size(Inbox inbox) {
        return new RowCounter(session, Identifiers.inbox(inbox)).count();
    }

    @Override
    public List<Entry> claim(Inbox inbox, Limit limit) {
        OptionalLong afterId = start(inbox);
        if (afterId.isEmpty()) {
            return List.of();
        }
        String table = Identifiers.inbox(inbox);
        List<Stored> rows = session.listUpTo(
                "SELECT id, octet_length(tuple) AS size, " + TUPLE + " AS tuple, columns, fault FROM " + table
                        + " WHERE id > ? ORDER BY id",
                limit,
                row -> new Stored(RawRow.read(row), row.getLong(2), row.getString(4), row.getString(5)),
                afterId.getAsLong());
        session.deleteAll(table, rows.stream().map(stored -> stored.row().id()).toList());
        Map<String, List<Value>> names = new HashMap<>();
        return rows.stream().map(stored -> entry(stored, names)).toList();
    }

    private static Entry entry(Stored stored, Map<String, List<Value>> names) {
        RawRow row = stored.row();
        String cause = stored.fault();
        if (cause == null) {
            try {
                if (stored.size() > 4L * Limits.MAX_VALUE_BYTES) {
                    Limits.checkSize(stored.size());
                }
                List<Value> fields = Json.parseTuple(row.bytes(), row.offset(), row.length());
                return new Tuple(
                        fields,
                        stored.columns() == null
                                ? List.of()
                                : names.computeIfAbsent(stored.columns(), Json::parseTuple));
            } catch (Failure unreadable) {
                cause = unreadable.reason();
            }
        }
        return new Garbled(new String(row.bytes(), row.offset(), row.length(), UTF_8), cause);
    }

    @Override
    public List<Delivery> add(Inbox inbox, List<Delivery> deliveries, long nowMillis) {
        Set<String> unseen = noteIds(
                inbox,
                deliveries.stream()
                        .map(Delivery::id)
                        .filter(Objects::nonNull)
                        .distinct()
                        .sorted()
                        .toList(),
                nowMillis);
        List<Delivery> added = new ArrayList<>();
        for (Delivery delivery : deliveries) {
            if (delivery.id() == null || unseen.remove(delivery.id())) {
                added.add(delivery);
            }
        }
        session.insertAll(
                Identifiers.inbox(inbox), List.of("tuple"), added, delivery -> new Object[] {delivery.tuple()});
        return added;
    }

    /** Gives those that are new. A rival with the same id waits for this transaction, and then finds the id there. */
    private Set<String> noteIds(Inbox inbox, List<String> ids, long nowMillis) {
        Set<String> unseen = new HashSet<>();
        if (ids.isEmpty()) {
            return unseen;
        }
        long expired = nowMillis - IDS_KEPT.toMillis();
        // A driver may merge a batch of plain VALUES into one statement, and then cannot say which rows were new.
        int[] changed = session.updateAll(
                "INSERT INTO klaim_delivery (program, locality, id_hash, at_ms) SELECT ?, ?, ?, ? WHERE true"
                        + " ON CONFLICT (program, locality, id_hash) DO UPDATE SET at_ms = excluded.at_ms WHERE klaim_delivery.at_ms <= ?",
                ids,
                id -> new Object[] {inbox.program(), inbox.locality(), Hashes.hex(id, HASH_CHARS), nowMillis, expired});
        IntStream.range(0, ids.size())
                .filter(i -> changed[i] > 0)
                .mapToObj(ids::get)
                .forEach(unseen::add);
        session.updateAll(
                "UPDATE klaim_delivery SET at_ms = ?" + OWN + "id_hash = ?",
                ids.stream().filter(id -> !unseen.contains(id)).toList(),
                id -> new Object[] {nowMillis, inbox.program(), inbox.locality(), Hashes.hex(id, HASH_CHARS)});
        session.update(
                "DELETE FROM klaim_delivery" + OWN + "id_hash IN (SELECT id_hash FROM klaim_delivery" + OWN
                        + "at_ms <= ? ORDER BY at_ms LIMIT ?" + session.lockedOrSkipped() + ")",
                inbox.program(),
                inbox.locality(),
                inbox.program(),
                inbox.locality(),
                expired,
                ids.size() + SPARE_PRUNES);
        return unseen;
    }

    @Override
    public Optional<Capture.Fault> check(Capture capture) {
        return new CaptureCheck(session, dialect).of(capture);
    }
}
