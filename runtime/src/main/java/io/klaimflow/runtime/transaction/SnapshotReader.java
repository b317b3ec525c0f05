package io.klaimflow.runtime.transaction;

import io.klaimflow.lang.value.Pattern;
import io.klaimflow.lang.value.Value;
import io.klaimflow.runtime.model.Page;
import io.klaimflow.runtime.model.Seek;
import io.klaimflow.runtime.model.Space;
import io.klaimflow.runtime.store.Spaces;
import io.klaimflow.runtime.store.UserRows;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Gives one loop the rows of its snapshot as they are now, within one transaction. It reads ahead more, the longer the loop runs. */
public final class SnapshotReader {
    private static final int FIRST_PAGE_ROWS = 4;
    private static final int MAX_PAGE_ROWS = 1000;

    private final SnapshotCache snapshots;
    private final TransactionCache workspace;
    private final TransactionBudget budget;
    private final long id;
    private final Space space;
    private final Pattern pattern;

    /** The rows from {@link #pageStart} on in {@link #pageChunk}; null for one that has gone. */
    private final List<Spaces.@Nullable Row> page = new ArrayList<>();

    private List<UserRows.@Nullable Found> found = List.of();
    private int pageChunk = -1;
    private int pageStart;
    private int pageRows = FIRST_PAGE_ROWS;
    private long pageVersion;

    public SnapshotReader(
            SnapshotCache snapshots, TransactionCache workspace, TransactionBudget budget, long id, Search search) {
        this.snapshots = snapshots;
        this.workspace = workspace;
        this.budget = budget;
        this.id = id;
        this.space = search.space();
        this.pattern = workspace.asRead(search);
    }

    public int size(int chunk) {
        return snapshots.chunk(id, space, chunk).size();
    }

    /** Null if the row has gone, or no longer matches the pattern. */
    public Spaces.@Nullable Row row(int chunk, int index) {
        List<SnapshotCache.Item> items = snapshots.chunk(id, space, chunk);
        TupleCache.Entry entry = items.get(index).entry();
        if (entry != null) {
            return entry.gone || workspace.cache(space).isTaken(entry.row) ? null : entry.row;
        }
        if (chunk != pageChunk || index < pageStart || index >= pageStart + page.size()) {
            readPage(items, chunk, index);
        }
        Spaces.Row row = page.get(index - pageStart);
        if (row == null || space.isSql()) {
            return row == null || workspace.cache(space).isTaken(row) ? null : row;
        }
        if (workspace.table(space).mayHaveChanged(row.tuple(), pageVersion)) {
            pageRows = FIRST_PAGE_ROWS;
            readPage(items, chunk, index);
            row = page.get(0);
        }
        return row == null || (row.unreadable() == null && !pattern.matches(row.tuple())) ? null : row;
    }

    /** The cache's entry for the row that {@link #row} has just given. */
    public TupleCache.Entry entry(int chunk, int index) {
        TupleCache.Entry entry = snapshots.chunk(id, space, chunk).get(index).entry();
        if (entry != null) {
            return workspace.cache(space).keep(entry);
        }
        return space.isSql()
                ? workspace.cache(space).entry(Objects.requireNonNull(page.get(index - pageStart)))
                : workspace.table(space).entry(Objects.requireNonNull(found.get(index - pageStart)));
    }

    /** The tuples that are known to follow, from that place on. */
    public Stream<List<Value>> upcoming(int chunk, int index) {
        List<SnapshotCache.Item> items = snapshots.chunk(id, space, chunk);
        Stream<Spaces.Row> rows = chunk == pageChunk
                ? page.stream().skip(Math.max(0, index - pageStart)).filter(Objects::nonNull)
                : items.stream()
                        .skip(index)
                        .map(SnapshotCache.Item::entry)
                        .filter(Objects::nonNull)
                        .map(entry -> entry.row);
        return rows.filter(row -> row.unreadable() == null).map(Spaces.Row::tuple);
    }

    private void readPage(List<SnapshotCache.Item> items, int chunk, int index) {
        List<String> positions = items.subList(index, Math.min(items.size(), index + pageRows)).stream()
                .map(SnapshotCache.Item::position)
                .toList();
        page.clear();
        pageChunk = chunk;
        pageStart = index;
        pageRows = Math.min(4 * pageRows, MAX_PAGE_ROWS);
        if (space.isSql()) {
            readTuples(positions);
        } else {
            TableCache table = workspace.table(space);
            pageVersion = table.flush();
            found = table.rows.at(positions, TransactionBudget.READ_BYTES);
            found.forEach(row -> page.add(row == null ? null : TransactionCache.row(row)));
        }
        budget.step();
    }

    /** The pattern's index gives the rows in the order of the snapshot, with others in between. */
    private void readTuples(List<String> positions) {
        if (positions.get(0).isEmpty()) {
            page.add(null);
            return;
        }
        Page<Spaces.Row> read =
                workspace.cache(space).page(pattern, SnapshotCache.id(positions.get(0)) - 1, positions.size());
        int next = 0;
        for (String position : positions) {
            long wanted = position.isEmpty() ? Seek.START : SnapshotCache.id(position);
            if (read.more() && wanted > read.lastId()) {
                return;
            }
            while (next < read.rows().size() && read.rows().get(next).id() < wanted) {
                next++;
            }
            Spaces.Row row = next < read.rows().size() ? read.rows().get(next) : null;
            page.add(row != null && SnapshotCache.position(row.id(), row).equals(position) ? row : null);
        }
    }
}
