package io.klaimflow.sql.sqlite;

import io.klaimflow.lang.value.Bound;
import io.klaimflow.lang.value.Pattern;
import io.klaimflow.sql.dialect.Identifiers;
import io.klaimflow.sql.dialect.Session;
import io.klaimflow.sql.dialect.Sql;
import io.klaimflow.sql.usertable.ColumnMapping;
import io.klaimflow.sql.usertable.Condition;
import io.klaimflow.sql.usertable.Pushdown;
import io.klaimflow.sql.usertable.StoredRow;
import io.klaimflow.sql.usertable.TableDefinition;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/** Streams the rows of a table or view in SQLite, and chooses how, since SQLite mostly has no statistics to choose by. */
final class SqliteScans {
    /** From here on a range is wide: gathering its keys takes longer than a caller who wants only the oldest row should wait. */
    private static final int MANY_ROWS = 10_000;

    private final Session session;
    private final ColumnMapping<SqliteColumn> mapping;
    private final TableDefinition<SqliteColumn> table;
    private final List<SqliteColumn> order;
    private final Set<String> collated;

    /** @param collated see {@link SqliteCatalog#collated} */
    SqliteScans(Session session, ColumnMapping<SqliteColumn> mapping, Set<String> collated) {
        this.session = session;
        this.mapping = mapping;
        this.collated = collated;
        table = mapping.table();
        order = table.isView() ? mapping.viewOrder() : table.order();
    }

    String tuple() {
        return SqliteColumn.tuple(mapping.fields(), "t", SqliteDoubles::exactly);
    }

    /** Selects the tuple and then the handle. */
    String select() {
        return select(table.sql());
    }

    private String select(String source) {
        return "SELECT " + tupleAndHandle() + " FROM " + source + " AS t";
    }

    String tupleAndHandle() {
        return tuple() + " AS klaim_tuple, " + names(order);
    }

    private static String names(List<SqliteColumn> columns) {
        return Sql.join(columns, ", ", column -> "t." + column.sql());
    }

    /** The fewest columns that tell a table's rows apart. None can be NULL. */
    static List<SqliteColumn> identifying(TableDefinition<SqliteColumn> table) {
        SqliteColumn last = table.order().get(table.order().size() - 1);
        return last.numbered() ? List.of(last) : table.order();
    }

    /** The rows that may match. */
    Condition near(Pattern pattern) {
        List<SqliteColumn> actuals = mapping.actuals(pattern.shape());
        List<Condition> conditions = new ArrayList<>();
        for (int i = 0; i < actuals.size(); i++) {
            new SqliteComparisons(false, this::bytewise)
                    .equalTo(actuals.get(i), pattern.key().get(i))
                    .ifPresent(conditions::add);
        }
        return Condition.all(conditions);
    }

    void stream(Pattern pattern, List<Bound> bounds, Predicate<StoredRow> visitor) {
        stream(source(bounds), filter(pattern, bounds), visitor);
    }

    /** SQLite uses no index for an OR that has the word COLLATE in it, so a view gets further columns that carry the collation. */
    private String source(List<Bound> bounds) {
        if (!table.isView() || bounds.isEmpty()) {
            return table.sql();
        }
        List<SqliteColumn> compared = bounds.stream()
                .map(bound -> mapping.fields().get(bound.field()))
                .distinct()
                .toList();
        return "(SELECT *, "
                + Sql.join(compared, ", ", column -> column.sql() + " COLLATE BINARY AS " + bytesOf(column)) + " FROM "
                + table.sql() + ")";
    }

    private static String bytesOf(SqliteColumn column) {
        return Identifiers.quote("klaim_bytes_" + column.name());
    }

    private String bytewise(SqliteColumn column) {
        return "t." + (table.isView() ? bytesOf(column) : column.sql() + " COLLATE BINARY");
    }

    private Condition filter(Pattern pattern, List<Bound> bounds) {
        Condition near = near(pattern);
        List<Pushdown.Alternative<SqliteColumn>> seeks = alternatives(bounds, true);
        List<Pushdown.Alternative<SqliteColumn>> filters = alternatives(bounds, false);
        Condition inOrder = Condition.all(List.of(near, unindexed(Pushdown.any(filters))));
        if (table.isView()) {
            Condition byIndex = Condition.all(List.of(
                    near,
                    Condition.any(seeks.stream()
                            .map(seek -> ledByFirst(seek, any -> true))
                            .toList())));
            // Only a key makes it likely that the view can be walked in order.
            boolean hasChoice = !mapping.keys().isEmpty()
                    && seeks.stream().anyMatch(seek -> !seek.ranged().isEmpty());
            return hasChoice && isWide(byIndex.within("SELECT 1 FROM " + source(bounds) + " AS t WHERE ", ""))
                    ? inOrder
                    : byIndex;
        }
        Set<String> given = givenColumns(pattern, bounds);
        Predicate<SqliteColumn> indexed = column -> isIndexed(column, given);
        boolean areIndexed = !seeks.isEmpty()
                && seeks.stream().allMatch(seek -> seek.ranged().stream().anyMatch(indexed));
        if (!areIndexed) {
            // The hints may still lead SQLite to an index, such as a partial one, but many alternatives would slow a
            // scan down.
            return Condition.all(List.of(near, Pushdown.any(seeks.size() <= filters.size() ? seeks : filters)));
        } else if (seeks.size() == 1 && seeks.get(0).ranged().get(0).equals(order.get(0))) {
            return Condition.all(List.of(near, ledByFirst(seeks.get(0), indexed)));
        }
        // Given an OR, SQLite would rather walk the table in order than sort, so each alternative is a query of its
        // own.
        String key = names(identifying(table));
        Condition keys = Condition.join(
                seeks.stream()
                        .map(seek -> Condition.all(List.of(near, ledByFirst(seek, indexed)))
                                .within("SELECT " + key + " FROM " + table.sql() + " AS t WHERE ", ""))
                        .toList(),
                " UNION ALL ");
        return isWide(keys) ? inOrder : keys.within("(" + key + ") IN (SELECT * FROM (", "))");
    }

    private boolean isWide(Condition query) {
        return session.hasRows(
                query.sql() + " LIMIT 1 OFFSET " + MANY_ROWS, query.parameters().toArray());
    }

    /** SQLite cannot tell which of two ranges is the narrower, so it is left the index of the one that the program names first. */
    private static Condition ledByFirst(Pushdown.Alternative<SqliteColumn> seek, Predicate<SqliteColumn> indexed) {
        SqliteColumn lead = seek.ranged().stream().filter(indexed).findFirst().orElse(null);
        return Condition.all(seek.terms().stream()
                .map(term -> term.ranged() == null || term.ranged().equals(lead)
                        ? term.condition()
                        : unindexed(term.condition()))
                .toList());
    }

    private static Condition unindexed(Condition condition) {
        return condition.within("+(", ")");
    }

    private List<Pushdown.Alternative<SqliteColumn>> alternatives(List<Bound> bounds, boolean seeks) {
        return Pushdown.alternatives(mapping.fields(), bounds, new SqliteComparisons(seeks, this::bytewise));
    }

    /** The columns that have one value in every row that is wanted. */
    private Set<String> givenColumns(Pattern pattern, List<Bound> bounds) {
        Set<String> given = new HashSet<>();
        mapping.actuals(pattern.shape()).forEach(column -> given.add(column.name()));
        bounds.stream()
                .takeWhile(bound ->
                        bound.relation() == Bound.Relation.EQUAL || bound.relation() == Bound.Relation.NOT_EQUAL)
                .filter(bound -> bound.relation() == Bound.Relation.EQUAL)
                .forEach(bound -> given.add(mapping.fields().get(bound.field()).name()));
        return given;
    }

    private boolean isIndexed(SqliteColumn column, Set<String> given) {
        return !collated.contains(column.name())
                && table.indexes().stream().anyMatch(index -> {
                    int place = index.columns().indexOf(column.name());
                    return place >= 0 && given.containsAll(index.columns().subList(0, place));
                });
    }

    void stream(Condition filter, Predicate<StoredRow> visitor) {
        stream(table.sql(), filter, visitor);
    }

    /** The statement is not one of the session's, since the visitor may run any of those. */
    private void stream(String source, Condition filter, Predicate<StoredRow> visitor) {
        String sql =
                select(source) + " WHERE " + filter.sql() + " ORDER BY " + names(order) + (table.isView() ? ", 1" : "");
        session.run(() -> {
            try (PreparedStatement statement = session.connection.prepareStatement(sql)) {
                for (int i = 0; i < filter.parameters().size(); i++) {
                    statement.setObject(i + 1, filter.parameters().get(i));
                }
                try (ResultSet result = statement.executeQuery()) {
                    boolean more = true;
                    while (more && result.next()) {
                        more = visitor.test(read(result));
                    }
                }
            }
        });
    }

    private StoredRow read(ResultSet row) throws SQLException {
        return new StoredRow(SqliteHandles.place(SqliteHandles.read(row, order.size())), row.getBytes(1));
    }

    /** A table's rows in these places, until the bytes are spent. */
    List<@Nullable StoredRow> at(List<String> places, long maxBytes) {
        String sql = select() + " WHERE " + Sql.join(order, " AND ", column -> "t." + column.sql() + " IS ?");
        List<@Nullable StoredRow> rows = new ArrayList<>();
        long bytesLeft = Math.max(0, maxBytes);
        while (rows.size() < places.size() && bytesLeft >= 0) {
            List<@Nullable Object> key = SqliteHandles.parameters(SqliteHandles.parse(places.get(rows.size())));
            // A place from before the table got another primary key finds nothing.
            StoredRow row = key.size() == order.size()
                    ? session.first(sql, this::read, key.toArray()).orElse(null)
                    : null;
            rows.add(row);
            bytesLeft -= row == null ? 0 : row.tuple().length;
        }
        return rows;
    }
}
