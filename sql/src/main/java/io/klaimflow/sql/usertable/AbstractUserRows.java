package io.klaimflow.sql.usertable;

import io.klaimflow.lang.value.Bound;
import io.klaimflow.lang.value.Failure;
import io.klaimflow.lang.value.Pattern;
import io.klaimflow.lang.value.Shape;
import io.klaimflow.lang.value.Value;
import io.klaimflow.lang.value.Values;
import io.klaimflow.runtime.model.Limit;
import io.klaimflow.runtime.model.Page;
import io.klaimflow.runtime.model.Seek;
import io.klaimflow.runtime.store.Spaces;
import io.klaimflow.runtime.store.StoreException;
import io.klaimflow.runtime.store.Transaction;
import io.klaimflow.runtime.store.UserRows;
import io.klaimflow.sql.dialect.PageBuilder;
import io.klaimflow.sql.dialect.Session;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.Predicate;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * The part of reading and writing a user's table that all databases share.
 *
 * @param <H> a row's handle: the values by which the database finds that row again
 * @param <R> a row as it is sent to the database
 */
public abstract class AbstractUserRows<C extends TableDefinition.Column, H, R> implements UserRows {
    private static final int CAUSE_CHARS = 300;

    /** Why a delete that reports no error has left a row where it was. */
    protected static final String KEPT = "a trigger, rule or policy keeps it from being deleted";

    /** A tuple that is ready to be written. */
    private record Encoded<R>(int index, R row) {}

    protected final ColumnMapping<C> mapping;
    protected final TableDefinition<C> table;
    protected final Session session;
    private final Traits traits;
    private final Map<H, Long> ids = new HashMap<>();
    private final List<H> handles = new ArrayList<>();

    /** See {@link #lockWhatIsFound}. */
    protected boolean locksWhatIsFound;

    protected AbstractUserRows(Session session, ColumnMapping<C> mapping, Traits traits) {
        this.traits = traits;
        this.session = session;
        this.mapping = mapping;
        table = mapping.table();
    }

    /** Is equal for seeks that can be answered together. */
    protected abstract Object group(Shape shape, Seek<List<Value>> seek);

    /** {@link #find} for the seeks of one group. */
    protected abstract List<Page<Spaces.Row>> findTogether(Shape shape, List<Seek<List<Value>>> seeks, long maxBytes);

    /** {@link #oldest} for one or more patterns that fit the table. */
    protected abstract Spaces.Rows oldestFitting(List<Pattern> patterns, Limit limit);

    /** Deletes those of the rows that are still as they were read, and counts them. */
    protected abstract int delete(List<H> rows);

    /** Deletes the rows, unless they have gone already. It gives the cause of a refusal that the database does not report. */
    protected abstract Optional<String> deleteOrRefuse(List<H> rows) throws SQLException;

    /** The rows that may match and keep the bounds, oldest first. A row's place is its handle as text. */
    protected abstract void stream(Pattern pattern, List<Bound> bounds, Predicate<StoredRow> visitor);

    /** See {@link #at}. */
    protected abstract List<@Nullable StoredRow> rowsAt(List<String> places, long maxBytes);

    protected abstract H handleAt(String place);

    /** @throws Failure if a field does not fit its column */
    protected abstract R encode(List<Value> tuple);

    /** Sees to it that a constraint which would wait for the commit is checked at each row. */
    protected abstract void checkConstraintsAtOnce();

    /** Writes the rows, with the result of doing so one after the other. */
    protected abstract void write(List<R> rows) throws SQLException;

    /** A {@link #claim} that needs no handles, or nothing if the table or its rows do not allow that. The pattern fits. */
    protected abstract Optional<Spaces.Rows> claimTogether(Pattern pattern, Limit limit);

    /** Stops the run if rows are refused because the table has no more ids for them. */
    protected void requireIdsLeft() {}

    protected final long idOf(H handle) {
        return ids.computeIfAbsent(handle, unused -> {
            handles.add(handle);
            return (long) handles.size();
        });
    }

    protected final H handle(long id) {
        return handles.get(Math.toIntExact(id - 1));
    }

    protected final boolean fits(Shape shape) {
        return mapping.fits(shape);
    }

    @Override
    public final List<Page<Spaces.Row>> find(Shape shape, List<Seek<List<Value>>> seeks, long maxBytes) {
        return fits(shape)
                ? PageBuilder.inGroups(
                        mapping.asRead(shape, seeks),
                        seek -> group(shape, seek),
                        maxBytes,
                        (group, some, bytes) -> findTogether(shape, some, bytes))
                : emptyPages(seeks);
    }

    static List<Page<Spaces.Row>> emptyPages(List<Seek<List<Value>>> seeks) {
        return seeks.stream()
                .map(seek -> new Page<Spaces.Row>(List.of(), seek.afterId(), false))
                .toList();
    }

    @Override
    public final Pattern asRead(Pattern pattern) {
        return mapping.asRead(pattern);
    }

    @Override
    public final void scan(Pattern given, List<Bound> bounds, Predicate<Found> visitor) {
        Pattern pattern = asRead(given);
        if (fits(pattern.shape())) {
            stream(pattern, bounds, row -> StoredRow.offer(row.found(position(row)), pattern, visitor));
        }
    }

    @Override
    public final List<@Nullable Found> at(List<String> positions, long maxBytes) {
        List<@Nullable Found> rows = new ArrayList<>();
        if (!positions.isEmpty()) {
            for (StoredRow row : rowsAt(positions.stream().map(this::place).toList(), maxBytes)) {
                boolean isSame =
                        row != null && (table.hasPrimaryKey() || position(row).equals(positions.get(rows.size())));
                rows.add(row != null && isSame ? row.found(position(row)) : null);
            }
        }
        return rows;
    }

    @Override
    public final long id(Found row) {
        return idOf(handleAt(place(row.position())));
    }

    /** Without a primary key, a later row can get the place of one that has gone, so a hash of the tuple goes with it. */
    private String position(StoredRow row) {
        return table.hasPrimaryKey() ? row.place() : row.place() + " " + Arrays.hashCode(row.tuple());
    }

    private String place(String position) {
        int space = table.hasPrimaryKey() ? -1 : position.lastIndexOf(' ');
        return space < 0 ? position : position.substring(0, space);
    }

    @Override
    public final Traits traits() {
        return traits;
    }

    @Override
    public boolean keepsExactly(int field, Value value) {
        C column = mapping.fields().get(field);
        boolean replaced = column.computed()
                || (column.numbered()
                        && (value instanceof Value.Null || !mapping.keys().contains(column)));
        return !replaced && column.keepsExactly(value);
    }

    @Override
    public final void lockWhatIsFound() {
        locksWhatIsFound = true;
    }

    @Override
    public final Spaces.Rows oldest(List<Pattern> patterns, Limit limit) {
        List<Pattern> fitting =
                patterns.stream().filter(pattern -> fits(pattern.shape())).toList();
        return fitting.isEmpty() ? new Spaces.Rows(List.of(), List.of()) : oldestFitting(fitting, limit);
    }

    @Override
    public final Spaces.Rows claim(Pattern pattern, Limit limit) {
        return (fits(pattern.shape()) ? claimTogether(pattern, limit) : Optional.<Spaces.Rows>empty())
                .orElseGet(() -> claimByHandles(pattern, limit));
    }

    private Spaces.Rows claimByHandles(Pattern pattern, Limit limit) {
        Spaces.Rows rows = oldest(List.of(pattern), limit);
        List<H> taken = Stream.concat(
                        rows.readable().stream().map(Spaces.Row::id),
                        rows.unreadable().stream().map(Spaces.Unreadable::id))
                .map(this::handle)
                .toList();
        if (!taken.isEmpty() && delete(taken) != taken.size()) {
            throw undeletable();
        }
        return rows;
    }

    /** A queue's row that cannot be deleted would be taken again and again, so this is fatal. */
    protected final StoreException undeletable() {
        return session.refusal("the table " + table.name()
                + " cannot be a queue: a trigger, rule or policy keeps its rows from being deleted");
    }

    @Override
    public final void remove(List<Long> taken) {
        session.requireWrite();
        if (!taken.isEmpty() && delete(taken.stream().map(this::handle).toList()) != taken.size()) {
            throw locksWhatIsFound
                    ? undeletable()
                    : session.stale("another writer removed or changed a row of " + table.name() + " first");
        }
    }

    @Override
    public final Optional<String> tryRemove(List<Long> taken) {
        session.requireWrite();
        if (taken.isEmpty()) {
            return Optional.empty();
        }
        checkConstraintsAtOnce();
        Transaction.Savepoint before = session.savepoint();
        Optional<String> cause = removal(taken);
        if (cause.isEmpty()) {
            before.release();
            return cause;
        }
        session.undoRefused(before, cause.get());
        return Optional.of(
                "the table " + table.name() + " refused to delete a row: " + Values.clip(cause.get(), CAUSE_CHARS));
    }

    @Override
    public final boolean removeAllOrAbort(List<Long> taken) {
        session.requireWrite();
        if (taken.isEmpty()) {
            return true;
        }
        checkConstraintsAtOnce();
        return removal(taken).isEmpty();
    }

    private Optional<String> removal(List<Long> taken) {
        List<H> rows = taken.stream().distinct().map(this::handle).toList();
        AtomicReference<Optional<String>> unreported = new AtomicReference<>(Optional.empty());
        return session.rowErrorOf(() -> unreported.set(deleteOrRefuse(rows))).or(unreported::get);
    }

    @Override
    public final Map<Integer, String> put(List<List<Value>> tuples) {
        Map<Integer, String> refusals = new TreeMap<>();
        List<Encoded<R>> rows = prepare(tuples, refusals);
        if (!rows.isEmpty()) {
            writeOrHalve(rows, refusals);
        }
        if (!refusals.isEmpty()) {
            requireIdsLeft();
        }
        return refusals;
    }

    @Override
    public final boolean putAllOrAbort(List<List<Value>> tuples) {
        Map<Integer, String> refusals = new TreeMap<>();
        List<Encoded<R>> rows = prepare(tuples, refusals);
        return refusals.isEmpty() && session.rowErrorOf(() -> send(rows)).isEmpty();
    }

    private void send(List<Encoded<R>> rows) throws SQLException {
        if (!rows.isEmpty()) {
            write(rows.stream().map(Encoded::row).toList());
        }
    }

    /** Gives the rows that can be sent, and notes why the others cannot. */
    private List<Encoded<R>> prepare(List<List<Value>> tuples, Map<Integer, String> refusals) {
        session.requireWrite();
        List<Encoded<R>> rows = new ArrayList<>(tuples.size());
        for (int i = 0; i < tuples.size(); i++) {
            try {
                checkFields(tuples.get(i));
                rows.add(new Encoded<>(i, encode(tuples.get(i))));
            } catch (Failure e) {
                refusals.put(i, refusal(e.reason()));
            }
        }
        if (!rows.isEmpty()) {
            checkConstraintsAtOnce();
        }
        return rows;
    }

    private void checkFields(List<Value> tuple) {
        if (tuple.size() != mapping.fields().size()) {
            throw new Failure("it has " + tuple.size() + " fields, and the locality lists "
                    + mapping.fields().size() + " columns");
        }
        for (C key : mapping.keys()) {
            if (tuple.get(mapping.fields().indexOf(key)) instanceof Value.Null && !key.numbered()) {
                throw new Failure("the key " + key.name() + " is null");
            }
        }
    }

    /**
     * Finds refused rows by bisection, since a savepoint for each row would cost round trips.
     */
    private void writeOrHalve(List<Encoded<R>> rows, Map<Integer, String> refusals) {
        Optional<String> cause = session.attempt(() -> send(rows));
        if (cause.isPresent() && rows.size() == 1) {
            refusals.put(rows.get(0).index(), refusal(cause.get()));
        } else if (cause.isPresent()) {
            writeOrHalve(rows.subList(0, rows.size() / 2), refusals);
            writeOrHalve(rows.subList(rows.size() / 2, rows.size()), refusals);
        }
    }

    /** Shortens the cause, since a database may quote a whole value and a trigger may raise any text. */
    private String refusal(String cause) {
        return "the table " + table.name() + " refused the row: " + Values.clip(cause, CAUSE_CHARS);
    }
}
