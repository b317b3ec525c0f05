package io.klaimflow.sql.usertable;

import io.klaimflow.lang.value.Bound;
import io.klaimflow.lang.value.Pattern;
import io.klaimflow.lang.value.Shape;
import io.klaimflow.lang.value.Value;
import io.klaimflow.runtime.model.Limit;
import io.klaimflow.runtime.model.Page;
import io.klaimflow.runtime.model.Seek;
import io.klaimflow.runtime.store.Spaces;
import io.klaimflow.runtime.store.StoreException;
import io.klaimflow.runtime.store.UserRows;
import io.klaimflow.sql.dialect.PageBuilder;
import io.klaimflow.sql.dialect.Session;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/**
 * The part of reading a user's view that all databases share. Queries give its rows by {@link ColumnMapping#viewOrder} and then
 * by the text of their tuples, so that equal rows follow each other and can be told apart by counting.
 */
public abstract class AbstractViewRows<C extends TableDefinition.Column> implements UserRows {
    /** Of the values that one query of {@link #at} looks for. */
    private static final int MAX_VALUES = 8192;

    protected final Session session;
    protected final ColumnMapping<C> mapping;
    private final Traits traits;
    private final Map<String, Long> ids = new HashMap<>();

    /** The last row of each page, by its id. */
    private final Map<Long, ViewRow> pageEnds = new HashMap<>();

    protected AbstractViewRows(Session session, ColumnMapping<C> mapping, Traits traits) {
        this.session = session;
        this.mapping = mapping;
        this.traits = traits;
    }

    /** The rows that may match and keep the bounds. */
    protected abstract void stream(Pattern pattern, List<Bound> bounds, Predicate<StoredRow> visitor);

    /** The rows that may match, and that do not come before this one. */
    protected abstract void streamFrom(StoredRow first, Pattern pattern, Predicate<StoredRow> visitor);

    /** The rows in these places, and maybe others. */
    protected abstract void streamAt(List<String> places, Predicate<StoredRow> visitor);

    /** Makes the pages of some seeks from their rows, which come seek by seek. */
    protected final class Pager {
        private final Shape shape;
        private final List<Seek<List<Value>>> seeks;
        private final PageBuilder<Spaces.Row> pages;
        private final Map<Integer, ViewRow> latest = new HashMap<>();

        public Pager(Shape shape, List<Seek<List<Value>>> seeks, long maxBytes) {
            this.shape = shape;
            this.seeks = seeks;
            pages = new PageBuilder<>(seeks, maxBytes);
        }

        /** Says whether the seek wants more. */
        public boolean add(int seek, StoredRow stored) {
            ViewRow row = ViewRow.after(latest.get(seek), stored);
            latest.put(seek, row);
            Found found = row.found(false);
            long id = id(found);
            boolean wanted = found.unreadable() != null
                    || new Pattern(shape, seeks.get(seek).key()).matches(found.tuple());
            pages.add(
                    seek,
                    id,
                    stored.tuple().length,
                    wanted ? new Spaces.Row(id, found.tuple(), found.unreadable()) : null);
            return pages.wants(seek);
        }

        private void resume(int seek, Pattern pattern, ViewRow last) {
            AtomicInteger passed = new AtomicInteger();
            latest.put(seek, last);
            streamFrom(
                    last.stored(),
                    pattern,
                    row -> (last.equalsRow(row) && passed.getAndIncrement() <= last.copy()) || add(seek, row));
        }

        public List<Page<Spaces.Row>> finish() {
            List<Page<Spaces.Row>> result = pages.pages();
            latest.forEach((seek, row) -> pageEnds.put(result.get(seek).lastId(), row));
            return result;
        }
    }

    @Override
    public final List<Page<Spaces.Row>> find(Shape shape, List<Seek<List<Value>>> seeks, long maxBytes) {
        return mapping.fits(shape)
                ? findFitting(shape, mapping.asRead(shape, seeks), maxBytes)
                : AbstractUserRows.emptyPages(seeks);
    }

    /** {@link #find} with a query for each seek. */
    protected List<Page<Spaces.Row>> findFitting(Shape shape, List<Seek<List<Value>>> seeks, long maxBytes) {
        Pager pager = new Pager(shape, seeks, maxBytes);
        for (int i = 0; i < seeks.size(); i++) {
            int seek = i;
            Pattern pattern = new Pattern(shape, seeks.get(i).key());
            long afterId = seeks.get(i).afterId();
            if (pager.pages.wants(i) && afterId == Seek.START) {
                stream(pattern, List.of(), row -> pager.add(seek, row));
            } else if (pager.pages.wants(i)) {
                pager.resume(i, pattern, Objects.requireNonNull(pageEnds.get(afterId)));
            }
        }
        return pager.finish();
    }

    /** Stays one row behind the query, since a position says whether another row shares its key. */
    private static final class Lookahead {
        private final Predicate<Found> visitor;
        private @Nullable ViewRow held;
        private boolean followsItsKey;

        Lookahead(Predicate<Found> visitor) {
            this.visitor = visitor;
        }

        boolean next(StoredRow row) {
            boolean sharesKey = held != null && held.stored().place().equals(row.place());
            boolean more = held == null || visitor.test(held.found(!sharesKey && !followsItsKey));
            held = more ? ViewRow.after(held, row) : null;
            followsItsKey = sharesKey;
            return more;
        }

        void finish() {
            if (held != null) {
                boolean unused = visitor.test(held.found(!followsItsKey));
            }
        }
    }

    @Override
    public final Pattern asRead(Pattern pattern) {
        return mapping.asRead(pattern);
    }

    @Override
    public final void scan(Pattern given, List<Bound> bounds, Predicate<Found> visitor) {
        Pattern pattern = asRead(given);
        if (mapping.fits(pattern.shape())) {
            Lookahead rows = new Lookahead(row -> StoredRow.offer(row, pattern, visitor));
            stream(pattern, bounds, rows::next);
            rows.finish();
        }
    }

    @Override
    public final List<@Nullable Found> at(List<String> positions, long maxBytes) {
        List<@Nullable Found> rows = new ArrayList<>();
        int step = Math.max(1, MAX_VALUES / mapping.viewOrder().size());
        long bytesLeft = Math.max(0, maxBytes);
        while (rows.size() < positions.size() && bytesLeft >= 0) {
            ViewLookup lookup = new ViewLookup(
                    positions.subList(rows.size(), Math.min(positions.size(), rows.size() + step)), bytesLeft);
            streamAt(lookup.places(), lookup::add);
            rows.addAll(lookup.rows());
            bytesLeft = lookup.bytesLeft();
        }
        return rows;
    }

    @Override
    public final long id(Found row) {
        return ids.computeIfAbsent(ViewRow.Position.parse(row.position()).identity(), unused -> ids.size() + 1L);
    }

    @Override
    public final Traits traits() {
        return traits;
    }

    @Override
    public final boolean keepsExactly(int field, Value value) {
        return false;
    }

    /** A view has no rows of its own to lock. */
    @Override
    public final void lockWhatIsFound() {}

    private StoreException readOnly() {
        return session.refusal(mapping.table().name() + " is a view or a foreign table, and can only be read");
    }

    @Override
    public final Spaces.Rows oldest(List<Pattern> patterns, Limit limit) {
        throw readOnly();
    }

    @Override
    public final Spaces.Rows claim(Pattern pattern, Limit limit) {
        throw readOnly();
    }

    @Override
    public final boolean canClaim(Pattern pattern) {
        throw readOnly();
    }

    @Override
    public final void remove(List<Long> taken) {
        if (!taken.isEmpty()) {
            throw readOnly();
        }
    }

    @Override
    public final Optional<String> tryRemove(List<Long> taken) {
        remove(taken);
        return Optional.empty();
    }

    @Override
    public final boolean removeAllOrAbort(List<Long> taken) {
        return tryRemove(taken).isEmpty();
    }

    @Override
    public final Map<Integer, String> put(List<List<Value>> tuples) {
        if (!tuples.isEmpty()) {
            throw readOnly();
        }
        return Map.of();
    }

    @Override
    public final boolean putAllOrAbort(List<List<Value>> tuples) {
        return put(tuples).isEmpty();
    }
}
