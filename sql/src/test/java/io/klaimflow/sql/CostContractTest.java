package io.klaimflow.sql;

import static org.assertj.core.api.Assertions.assertThat;

import io.klaimflow.lang.value.Bound;
import io.klaimflow.lang.value.Pattern;
import io.klaimflow.lang.value.Value;
import io.klaimflow.runtime.model.Limit;
import io.klaimflow.runtime.model.Seek;
import io.klaimflow.runtime.model.UserTable;
import io.klaimflow.runtime.store.Spaces;
import io.klaimflow.runtime.store.UserRows;
import io.klaimflow.runtime.store.Waiters;
import io.klaimflow.sql.dialect.Dialect;
import io.klaimflow.sql.dialect.Session;
import io.klaimflow.sql.store.MetadataCache;
import io.klaimflow.sql.store.SqlTransaction;
import java.nio.file.Path;
import java.time.LocalDateTime;
import java.time.ZoneOffset;
import java.time.format.DateTimeFormatter;
import java.util.Collections;
import java.util.List;
import java.util.OptionalLong;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.BiConsumer;
import java.util.function.LongSupplier;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedClass;
import org.junit.jupiter.params.provider.EnumSource;
import org.sqlite.ProgressHandler;

/** Rows that do not match cost nothing. The database's own count of its work shows which plan a query really got. */
@ParameterizedClass
@EnumSource(Database.Kind.class)
class CostContractTest extends TableFixture {
    CostContractTest(Database.Kind kind, @TempDir Path directory) {
        super(kind, directory);
    }

    private static final int ROWS = 2000;

    /** SQLite's instructions, or the rows and index entries that PostgreSQL read. A scan has one or more for each row. */
    private long cost(BiConsumer<Session, Spaces> work) {
        Dialect dialect = new SqlDriver().dialect(database.url());
        try (Session connection = dialect.connect(false)) {
            return connection.transact(Session.Mode.WRITE, session -> {
                LongSupplier meter = onSqlite() ? instructions(session) : rowsRead(session);
                long before = meter.getAsLong();
                work.accept(session, transaction(session).spaces());
                return meter.getAsLong() - before;
            });
        }
    }

    private SqlTransaction transaction(Session session) {
        Dialect dialect = new SqlDriver().dialect(database.url());
        return new SqlTransaction(session, dialect, new MetadataCache(dialect), "store", Session::nowMillis);
    }

    private static LongSupplier instructions(Session session) {
        AtomicLong count = new AtomicLong();
        session.run(() -> ProgressHandler.setHandler(session.connection, 1, new ProgressHandler() {
            @Override
            protected int progress() {
                count.incrementAndGet();
                return 0;
            }
        }));
        return count::get;
    }

    private static LongSupplier rowsRead(Session session) {
        return () -> session.firstLong(
                        "SELECT sum(pg_stat_get_xact_tuples_returned(oid))::bigint FROM pg_class WHERE relnamespace = current_schema()::regnamespace")
                .orElseThrow();
    }

    private long costOfTaking(Pattern pattern) {
        return cost((session, spaces) -> {
            assertThat(find(spaces, MAIN, pattern)).hasSize(1);
            assertThat(spaces.claim(MAIN, pattern, ALL).readable()).hasSize(1);
            assertThat(spaces.canClaim(MAIN, pattern)).isFalse();
        });
    }

    @Test
    void aLookUpUsesTheIndexOfItsShape() {
        add(MAIN, tuples(ROWS, i -> "[" + i + ", \"k" + i + "\"]"));
        add(MAIN, tuples("[1234567890123456789, \"a\"]", "[0.5, \"b\"]", "[1]", "[true, \"c\"]"));
        assertThat(costOfTaking(pattern("=_", "7"))).as("without an index").isGreaterThan(ROWS);
        List<Pattern> patterns = List.of(
                pattern("=_", "1500"),
                pattern("=_", "1234567890123456789"),
                pattern("=s", "0.5"),
                pattern("i=", "\"k1600\""),
                pattern("==", "1700", "\"k1700\""),
                pattern("_"),
                pattern("b_"));
        store.schema().index(MAIN, shape("__"), PROGRAM);
        patterns.forEach(pattern -> store.schema().index(MAIN, pattern.shape(), PROGRAM));
        database.execute("ANALYZE space_main");

        for (Pattern pattern : patterns) {
            assertThat(costOfTaking(pattern)).as("%s", pattern).isLessThan(ROWS);
        }
    }

    @Test
    void aClaimReadsNoFurtherThanItsLimit() {
        store.schema().index(MAIN, shape("=_"), PROGRAM);
        add(MAIN, tuples(ROWS, i -> "[\"same\", " + i + "]"));

        assertThat(cost((session, spaces) -> assertThat(
                                spaces.claim(MAIN, pattern("=_", "\"same\""), new Limit(2, ALL.bytes()))
                                        .readable())
                        .hasSize(2)))
                .isLessThan(ROWS);
    }

    /** SQLite's text may spell a time in any zone, so a bound on it is exact only to a day. */
    private int secondsApart() {
        return onSqlite() ? 86_400 : 1;
    }

    private String at(long n) {
        return DateTimeFormatter.ISO_LOCAL_DATE_TIME.format(
                LocalDateTime.ofEpochSecond(n * secondsApart(), 0, ZoneOffset.UTC));
    }

    /** In each column the rows come in another order than their ids. */
    private void events(int count) {
        String second = onSqlite() ? "datetime(n * " + secondsApart() + ", 'unixepoch')" : "to_timestamp(n)";
        String day = onSqlite() ? "date(n / 10 * 86400, 'unixepoch')" : "date '1970-01-01' + n / 10";
        define(
                "CREATE TABLE events (id integer NOT NULL, kind text NOT NULL, n integer, price numeric, weight real, code text NOT NULL,"
                        + " day date, at timestamptz, part integer, PRIMARY KEY (id" + (onSqlite() ? "" : ", kind")
                        + "))",
                "WITH RECURSIVE ids (id) AS (SELECT 0 UNION ALL SELECT id + 1 FROM ids WHERE id < " + (count - 1) + ")"
                        + " INSERT INTO events SELECT id, 'k', n, n / 4.0, n / 4.0, 'c' || (100000 + n), " + day + ", "
                        + second
                        + ", n FROM (SELECT id, id * 7919 % " + count + " AS n FROM ids) AS numbered",
                "CREATE VIEW recent AS SELECT * FROM events WHERE kind <> 'old'");
        define(Stream.of("n", "price", "weight", onSqlite() ? "code" : "code COLLATE \"C\"", "day", "at", "kind, part")
                .map(columns -> "CREATE INDEX \"by " + columns.replace("\"", "") + "\" ON events (" + columns + ")")
                .toArray(String[]::new));
        if (!onSqlite()) {
            define("ANALYZE events");
        }
    }

    @Test
    void boundsUseTheIndexesOfATableAlsoThroughAView() {
        int count = 20_000;
        events(count);
        List<String> conditions = List.of(
                "1 <= 9",
                "1 >= 19990",
                "1 >= 500 & 1 <= 509",
                "1 != null & 1 >= 19990",
                "1 != null & 1 <= 9 & 2 >= 0",
                "1 == 77",
                "0 >= 19990",
                "2 >= 100 & 2 <= 102.25",
                "3 <= 2.25",
                "3 == 2.25",
                "4 >= \"c100500\" & 4 <= \"c100509\"",
                "4 >= \"c119990\"",
                "5 <= \"1970-01-01\"",
                "5 >= \"1971\" & 5 <= \"1971-01-01\"",
                "6 <= \"" + at(9) + "Z\"",
                "6 >= \"" + at(19_990) + "\"",
                "6 >= \"" + at(3600) + "\" & 6 <= \"" + at(3609) + "Z\"",
                "7 == \"k\" & 8 <= 9");

        cost((session, spaces) -> {
            LongSupplier meter = onSqlite() ? instructions(session) : rowsRead(session);
            for (String name : List.of("events", "recent")) {
                UserTable table = table(
                        name,
                        (name.equals("recent") ? "key " : "") + "id, n, price, weight, code, day, at, kind, part");
                UserRows rows = transaction(session).rows(table);
                for (String condition : conditions) {
                    long before = meter.getAsLong();
                    List<UserRows.Found> found = scan(
                            rows,
                            pattern("_________"),
                            Stream.of(condition.split(" & ", -1))
                                    .map(TableFixture::bound)
                                    .toArray(Bound[]::new));
                    assertThat(found).as("%s of %s", condition, name).hasSizeBetween(1, 11);
                    assertThat(rows.at(
                                    found.stream().map(UserRows.Found::position).toList(), ALL.bytes()))
                            .isEqualTo(found);
                    assertThat(find(rows, pattern("_=_______", "77"))).hasSize(1);
                    assertThat(meter.getAsLong() - before)
                            .as("%s of %s", condition, name)
                            .isLessThan(count / 2);
                }
                // Of a wide range, the oldest row comes without a sort, which would take many steps for each row.
                long before = meter.getAsLong();
                rows.scan(pattern("_________"), List.of(bound("1 >= 5")), row -> {
                    assertThat(row.tuple().get(0)).isEqualTo(Value.Num.of(1));
                    return false;
                });
                assertThat(meter.getAsLong() - before).isLessThan(onSqlite() ? 10 * count : count / 2);
            }
        });
    }

    @Test
    void aTableThatWasAnalyzedWhileEmptyIsNotScanned() {
        int count = 10 * ROWS;
        define("CREATE TABLE totals (id integer PRIMARY KEY, n integer)", "ANALYZE totals");
        UserTable totals = table("totals", "key id, n");

        cost((session, spaces) -> {
            UserRows rows = transaction(session).rows(totals);
            // By the end the server has settled on the plans that it made for an empty table.
            for (int id = 1; id <= 12; id++) {
                assertThat(rows.put(tuples("[-" + id + ", 0]"))).isEmpty();
                assertThat(find(rows, pattern("=_", "-" + id))).hasSize(1);
            }
            assertThat(rows.put(tuples(count, i -> "[" + i + ", 0]"))).isEmpty();
            LongSupplier meter = onSqlite() ? instructions(session) : rowsRead(session);
            long before = meter.getAsLong();

            assertThat(rows.put(tuples(10, i -> "[" + (count - 5 + i) + ", 1]")))
                    .isEmpty();
            assertThat(find(rows, pattern("=_", "777"))).hasSize(1);

            assertThat(meter.getAsLong() - before).isLessThan(count / 2);
        });
    }

    @Test
    void instancesThatRestCostNothing() {
        store.schema().watch(MAIN, "p");
        change(tx -> {
            tx.waiters()
                    .add(IntStream.range(0, ROWS)
                            .mapToObj(i -> waiter("p", 1, "k" + i, OptionalLong.of(ROWS - i)))
                            .toList());
            tx.ready().add("other", Collections.nCopies(ROWS, instance(1)));
            tx.ready().add("p", Collections.nCopies(ROWS, instance(2)));
        });

        assertThat(cost((session, spaces) -> {
                    Waiters waiters = transaction(session).waiters();
                    assertThat(waiters.any(1)).isTrue();
                    assertThat(waiters.any(2)).isFalse();
                    assertThat(waiters.find(1, List.of(new Seek<>("k1900", Seek.START, 5)), ALL.bytes())
                                    .get(0)
                                    .rows())
                            .hasSize(1);
                    assertThat(waiters.due("p", 2, ALL)).hasSize(2);
                    assertThat(waiters.nextDeadline("p")).hasValue(1);
                    assertThat(transaction(session).ready().take("p", new Limit(1, 0)))
                            .containsExactly(instance(2));
                    spaces.add(MAIN, tuples("[1]"));
                    assertThat(spaces.arrivals("p", 10)).hasSize(1);
                }))
                .isLessThan(ROWS);
    }
}
