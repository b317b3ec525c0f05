package io.klaimflow.runtime.transaction;

import io.klaimflow.lang.code.Locality;
import io.klaimflow.lang.value.FieldRule;
import io.klaimflow.lang.value.Pattern;
import io.klaimflow.lang.value.Shape;
import io.klaimflow.lang.value.Value;
import io.klaimflow.runtime.store.Spaces;
import io.klaimflow.runtime.store.UserRows;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * A user's table as one locality sees it in one transaction. Unlike a space, a table may change a row on its way in, so what was
 * written is read back from the database, unless it is certain what that would give.
 */
final class TableCache {
    /** What the locality's own writes mean for the patterns of one shape. */
    private final class View {
        /** The fields that tell which patterns a put concerns, or null if it may concern all. */
        final @Nullable List<Integer> fields;

        /** Where those fields are in a pattern's key. */
        final List<Integer> places;

        final Map<List<Value>, TableWriteBuffer.Write> latest = new HashMap<>();
        long allChangedAt;
        int seen;

        View(Shape shape) {
            List<Integer> actuals = shape.actuals();
            fields = keyFields.isEmpty() ? actuals : actuals.containsAll(keyFields) ? keyFields : null;
            places = fields == null
                    ? List.of()
                    : fields.stream().map(actuals::indexOf).toList();
        }

        TableWriteBuffer.@Nullable Write latestFor(Pattern pattern) {
            for (; seen < log.size(); seen++) {
                note(log.get(seen));
            }
            return latest.isEmpty() ? null : latest.get(select(pattern.key(), places));
        }

        private void note(TableWriteBuffer.Write write) {
            if (write instanceof TableWriteBuffer.Delete delete) {
                // The entry shows that it is gone, but an earlier put of that row must no longer answer for it.
                if (fields != null && delete.entry().row.unreadable() == null) {
                    latest.replace(select(delete.entry().tuple(), fields), write);
                }
            } else if (write instanceof TableWriteBuffer.Put put && fields != null && keepsExactly(put.tuple, fields)) {
                latest.put(select(put.tuple, fields), write);
            } else {
                allChangedAt = write.number();
            }
        }
    }

    public final UserRows rows;
    final UserRows.Traits traits;
    public final TupleCache tuples;
    private final TableWriteBuffer writes;
    private final List<Integer> keyFields;
    private final List<Integer> allFields;
    private final List<TableWriteBuffer.Write> log = new ArrayList<>();
    private final Map<Shape, View> views = new HashMap<>();

    /** The number of the newest write that another locality has made to the same table. */
    private long aliasWrittenAt;

    private long putAt;

    /** By tuple, the number of the newest delete of a row that read so. It is made when a loop first asks. */
    private final Map<List<Value>, Long> deletedAt = new HashMap<>();

    private int deletesSeen;

    TableCache(Locality.Table kind, UserRows rows, TableWriteBuffer writes, TransactionBudget budget) {
        this.rows = rows;
        this.traits = rows.traits();
        this.tuples = new TupleCache(rows, budget);
        this.writes = writes;
        this.keyFields = kind.keys().stream().map(kind.columns()::indexOf).toList();
        this.allFields = IntStream.range(0, kind.columns().size()).boxed().toList();
    }

    /** Hears of each write of the transaction, whichever table it is to. */
    public void note(TableWriteBuffer.Write write) {
        if (write.table().equals(this)) {
            log.add(write);
            putAt = write instanceof TableWriteBuffer.Put ? write.number() : putAt;
        } else if (traits.isView() || write.table().traits.identity().equals(traits.identity())) {
            aliasWrittenAt = write.number();
        }
    }

    /** The number of the newest write after which any row may be other than it was read, its own deletes aside. */
    long changedAt() {
        return Math.max(putAt, disturbedAt());
    }

    private long disturbedAt() {
        return Math.max(aliasWrittenAt, writes.spreadAt());
    }

    /** The put that is certain to be the one row with the pattern's key, if there is such a put. */
    public TableWriteBuffer.@Nullable Put knownRow(Pattern pattern) {
        if (log.isEmpty() || keyFields.isEmpty()) {
            return null;
        }
        View view = views.computeIfAbsent(pattern.shape(), View::new);
        return view.latestFor(pattern) instanceof TableWriteBuffer.Put put
                        && !put.withdrawn
                        && put.number() > Math.max(view.allChangedAt, disturbedAt())
                        && keepsExactly(put.tuple, allFields)
                ? put
                : null;
    }

    /** The pattern's matches as they are after every write so far. */
    public TupleCache.Matches matches(Pattern pattern) {
        long changedAt = disturbedAt();
        if (!log.isEmpty()) {
            View view = views.computeIfAbsent(pattern.shape(), View::new);
            TableWriteBuffer.Write write = view.latestFor(pattern);
            changedAt = Math.max(Math.max(changedAt, view.allChangedAt), write == null ? 0 : write.number());
        }
        TupleCache.Matches matches = tuples.matches(pattern);
        if (matches.version < changedAt) {
            matches.version = writes.flushUpTo(changedAt);
            matches.forget();
        }
        return matches;
    }

    /** Whether a pattern of this shape has the whole key, and so one match at most. */
    boolean findsOneRow(Shape shape) {
        return !keyFields.isEmpty() && shape.actuals().containsAll(keyFields);
    }

    /** Whether a write after the one with that number may have changed or deleted a row that read so. */
    boolean mayHaveChanged(List<Value> tuple, long sinceWrite) {
        for (; deletesSeen < log.size(); deletesSeen++) {
            if (log.get(deletesSeen) instanceof TableWriteBuffer.Delete delete) {
                deletedAt.put(delete.entry().row.tuple(), delete.number());
            }
        }
        long changedAt = Math.max(disturbedAt(), deletedAt.isEmpty() ? 0 : deletedAt.getOrDefault(tuple, 0L));
        if (putAt > sinceWrite && !keyFields.isEmpty() && !tuple.isEmpty()) {
            Shape whole = new Shape(Collections.nCopies(tuple.size(), FieldRule.ACTUAL));
            View view = views.computeIfAbsent(whole, View::new);
            TableWriteBuffer.Write write = view.latestFor(new Pattern(whole, tuple));
            changedAt = Math.max(Math.max(changedAt, view.allChangedAt), write == null ? 0 : write.number());
        }
        return changedAt > sinceWrite;
    }

    /** Sends the writes that could change what a query of the table finds, and gives the number of the newest that is sent. */
    long flush() {
        return writes.flushUpTo(Math.max(
                disturbedAt(), log.isEmpty() ? 0 : log.get(log.size() - 1).number()));
    }

    public TupleCache.Entry entry(UserRows.Found found) {
        return tuples.entry(new Spaces.Row(rows.id(found), found.tuple(), found.unreadable()));
    }

    private boolean keepsExactly(List<Value> tuple, List<Integer> fields) {
        for (int field : fields) {
            if (!rows.keepsExactly(field, tuple.get(field))) {
                return false;
            }
        }
        return true;
    }

    private static List<Value> select(List<Value> values, List<Integer> indexes) {
        return indexes.size() == 1
                ? List.of(values.get(indexes.get(0)))
                : indexes.stream().map(values::get).toList();
    }
}
