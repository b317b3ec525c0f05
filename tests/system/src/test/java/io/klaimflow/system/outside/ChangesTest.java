package io.klaimflow.system.outside;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.klaimflow.system.harness.Child;
import io.klaimflow.system.harness.Database;
import io.klaimflow.system.harness.Slow;
import io.klaimflow.system.harness.SystemTest;
import io.klaimflow.system.harness.Workspace;
import java.io.InputStream;
import java.net.URI;
import java.sql.Connection;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.List;
import java.util.Random;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.Semaphore;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Programs that follow a table while others write to it. */
@SystemTest
class ChangesTest {
    private static final int KEYS = 100;
    private static final int WRITERS = 3;
    private static final int KILLS = 3;
    private static final int TRANSACTIONS = Integer.getInteger("changes.transactions", 750);

    /**
     * A column as each database declares it, and some of its values as JSON.
     *
     * @param sqlite is a type that keeps those values
     */
    private record Column(String name, String postgres, String sqlite, List<String> values) {
        Column(String name, String postgres, String sqlite, String... values) {
            this(name, postgres, sqlite, List.of(values));
        }
    }

    private static final List<Column> COLUMNS = List.of(
            new Column("whole", "bigint", "INTEGER", "0", "-9223372036854775808", "9007199254740993"),
            new Column("price", "numeric(12, 2)", "NUMERIC(12, 2)", "0.1", "-1234567890.99"),
            new Column("longer", "numeric", "TEXT", "123456789012345678901234567890.123456789", "-0.5"),
            new Column("cash", "money", "NUMERIC(12, 2)", "19.99", "-5"),
            new Column("measure", "double precision", "REAL", "0.30000000000000004", "1e300", "-2"),
            new Column("single", "real", "REAL", "0.5", "-1.25"),
            new Column("words", "text", "TEXT", "\"\"", "\"it's \\\"æ\\\\ 😀\\n\"", "\"007\""),
            new Column("padded", "char(4)", "TEXT", "\"dk\"", "\"four\""),
            new Column("mood", "mood", "TEXT", "\"sad\"", "\"glad\""),
            new Column("token", "uuid", "TEXT", "\"123e4567-e89b-12d3-a456-426614174000\""),
            new Column("flag", "boolean", "BOOLEAN", "true", "false"),
            new Column("day", "date", "DATE", "\"2024-02-29\"", "\"0001-01-01\""),
            new Column("clock", "time", "TIME", "\"23:30:00\"", "\"00:00:00.5\""),
            new Column("wall", "timestamp", "TIMESTAMP", "\"2024-02-29T23:30:00.25\""),
            new Column(
                    "instant",
                    "timestamptz",
                    "TIMESTAMPTZ",
                    "\"2024-02-29T23:30:00Z\"",
                    "\"1969-12-31T23:59:59.999999Z\""),
            new Column("doc", "jsonb", "JSON TEXT", "{\"a\":[1,null,\"x\"]}", "\"text\"", "5", "true"),
            new Column("raw", "json", "JSON TEXT", "[]", "{\"b\":1.5}"),
            new Column("bytes", "bytea", "BLOB", "\"\\\\x00ff\"", "\"\\\\x\""),
            new Column("list", "integer[]", "JSON TEXT", "[1,null,3]", "[]"),
            new Column("pair", "pair", "JSON TEXT", "{\"n\":1,\"s\":\"x\"}"),
            new Column("span", "interval", "TEXT", "\"P1DT2H\""),
            new Column("positive", "positive", "INTEGER", "7"),
            new Column("net", "inet", "TEXT", "\"192.0.2.1\""));

    private static final String NAMES = COLUMNS.stream().map(Column::name).collect(Collectors.joining(", "));

    private static void createTable(Database database, Database.Kind kind, String name) throws SQLException {
        boolean onPostgres = kind == Database.Kind.POSTGRES;
        database.executeScript((onPostgres
                        ? "CREATE TYPE mood AS ENUM ('sad', 'glad'); CREATE TYPE pair AS (n integer, s text); CREATE DOMAIN positive AS integer CHECK (VALUE > 0);"
                        : "PRAGMA journal_mode = WAL;")
                + "CREATE TABLE " + name + " (id integer PRIMARY KEY, version integer, "
                + COLUMNS.stream()
                        .map(column -> column.name() + " " + (onPostgres ? column.postgres() : column.sqlite()))
                        .collect(Collectors.joining(", "))
                + ")");
    }

    /** Rows for the writers to take values from. A program puts them, so that each database has them in its own form. */
    private static void putSamples(Workspace work, Database source, Random random) throws SQLException {
        source.executeScript("CREATE TABLE samples AS SELECT * FROM items");
        work.write(
                "samples.klaim",
                "newloc(given : sql). newloc(samples : table(id, %1$s)). in(!id, %2$s)@given. out(id, %1$s)@samples"
                        .formatted(NAMES, formals()));
        work.put("given", IntStream.range(0, KEYS).mapToObj(id -> COLUMNS.stream()
                .map(column -> random.nextInt(6) == 0
                        ? "null"
                        : column.values().get(random.nextInt(column.values().size())))
                .collect(Collectors.joining(",", "[" + id + ",", "]"))));
        work.klaim("run samples.klaim --drain").succeeds();
    }

    private static String formals() {
        return "!" + NAMES.replace(", ", ", !");
    }

    private static String statement(Random random, Database.Kind kind, String unique) {
        int id = random.nextInt(KEYS);
        String sample = " FROM samples WHERE id = " + random.nextInt(KEYS);
        String column = COLUMNS.get(random.nextInt(COLUMNS.size())).name();
        int dice = random.nextInt(200);
        if (dice == 0) {
            return kind == Database.Kind.POSTGRES ? "TRUNCATE items" : "DELETE FROM items";
        } else if (dice == 1) {
            return "ALTER TABLE items ADD COLUMN added_" + unique + " integer";
        } else if (dice < 70) {
            return (kind == Database.Kind.SQLITE && dice < 30 ? "REPLACE" : "INSERT") + " INTO items (id, version, "
                    + NAMES + ") SELECT " + id + ", 0, " + NAMES + sample
                    + " ON CONFLICT (id) DO UPDATE SET version = items.version + 1".repeat(dice < 30 ? 0 : 1);
        } else if (dice < 150) {
            return "UPDATE items SET version = version + 1, " + column + " = (SELECT " + column + sample
                    + ") WHERE id BETWEEN " + id + " AND " + (id + random.nextInt(3));
        }
        return dice < 175
                ? "UPDATE items SET id = " + random.nextInt(KEYS) + " WHERE id = " + id
                : "DELETE FROM items WHERE id = " + id;
    }

    /** Makes a transaction for each permit, and gives how many have committed. */
    private static int write(Database source, Database.Kind kind, long seed, Semaphore permits, AtomicBoolean goesOn)
            throws SQLException, InterruptedException {
        Random random = new Random(seed);
        int committed = 0;
        try (Connection connection = source.connect();
                Statement statement = connection.createStatement()) {
            statement.execute(
                    kind == Database.Kind.POSTGRES ? "SET deadlock_timeout = '20ms'" : "PRAGMA busy_timeout = 60000");
            for (int round = 0; goesOn.get() || permits.availablePermits() > 0; round++) {
                if (!permits.tryAcquire(100, TimeUnit.MILLISECONDS)) {
                    continue;
                }
                statement.execute(kind == Database.Kind.POSTGRES ? "BEGIN" : "BEGIN IMMEDIATE");
                try {
                    for (int i = random.nextInt(3); i >= 0; i--) {
                        statement.execute(statement(random, kind, seed + "_" + round + "_" + i));
                    }
                    statement.execute("COMMIT");
                    committed++;
                } catch (SQLException refused) {
                    assertThat(refused.getMessage()).containsAnyOf("duplicate key", "UNIQUE constraint", "deadlock");
                    statement.execute("ROLLBACK");
                }
            }
        }
        return committed;
    }

    @ParameterizedTest
    @CsvSource({"POSTGRES, SQLITE", "SQLITE, POSTGRES"})
    @Slow
    void aCopyOnFourLanesEndsEqualThroughKills(Database.Kind from, Database.Kind to, Workspace work) throws Exception {
        long seed = Long.getLong("changes.seed", 1);
        Database source = work.store(from);
        Database target = work.site("copy", to);
        createTable(source, from, "items");
        createTable(target, to, "copy");
        putSamples(work, source, new Random(seed));
        source.execute("INSERT INTO items SELECT * FROM samples");
        work.write("copy.klaim", """
                newloc(items : changes(key id, version, %1$s)). newloc(copy : table(key id, version, %1$s)).
                in(!op, !id, !version, %2$s)@items.
                if op == "delete" then delete(id%3$s)@copy else out(id, version, %1$s)@copy
                """.formatted(NAMES, formals(), ", _".repeat(COLUMNS.size() + 1)));
        work.klaim("capture copy.klaim --existing").succeeds();
        AtomicBoolean goesOn = new AtomicBoolean(true);
        Semaphore permits = new Semaphore(0);
        ExecutorService threads = Executors.newFixedThreadPool(WRITERS);
        try {
            List<Future<Integer>> writers = IntStream.range(0, WRITERS)
                    .mapToObj(i -> threads.submit(() -> write(source, from, 10 * seed + i, permits, goesOn)))
                    .toList();
            String batches = "SELECT coalesce(sum(txid), 0) FROM klaim_stream WHERE program = 'copy'";
            for (int kill = 0; kill < KILLS; kill++) {
                long before = source.number(batches);
                permits.release(TRANSACTIONS / KILLS / 5);
                Child run = work.spawn("run copy.klaim --lanes 4 --batch 20");
                run.runsUntil("it has begun", () -> source.number(batches) > before);
                // The writers work while the copy does, and go on when it has been killed.
                permits.release(TRANSACTIONS / KILLS * 4 / 5);
                run.runsUntil("it has copied some batches", () -> source.number(batches) > before + 20);
                assertThat(run.kill()).isEqualTo(Child.KILLED);
            }
            goesOn.set(false);
            for (Future<Integer> writer : writers) {
                assertThat(writer.get()).isGreaterThan(20);
            }
        } finally {
            goesOn.set(false);
            threads.shutdown();
        }
        // The last statement may have been a truncation.
        source.execute("INSERT INTO items (id, " + NAMES + ") SELECT id + " + KEYS + ", " + NAMES + " FROM samples");

        work.klaim("run copy.klaim --lanes 4 --drain").succeeds();

        assertThat(rows(work, "copy")).hasSizeGreaterThanOrEqualTo(KEYS).isEqualTo(rows(work, "items"));
        work.assertNoWorkIsStored();
    }

    /** As a program reads them. A long decimal is a string in SQLite's TEXT. */
    private static List<String> rows(Workspace work, String table) {
        work.write(
                "read_" + table + ".klaim",
                "newloc(%1$s : table(key id, version, %2$s)). newloc(rows_%1$s : sql). each(!id, !version, %3$s)@%1$s. out(id, version, %4$s)@rows_%1$s"
                        .formatted(table, NAMES, formals(), NAMES.replace("longer", "str(longer)")));
        work.klaim("run read_" + table + ".klaim --drain").succeeds();
        return work.get("rows_" + table);
    }

    @ParameterizedTest
    @Slow
    @CsvSource({
        "SQLITE, direct, ALTER TABLE orders RENAME item TO title, has no column `item`",
        "POSTGRES, storm, ALTER TABLE orders DISABLE TRIGGER USER, has been disabled"
    })
    void aRunStopsWhenItsCaptureBreaks(Database.Kind kind, String engine, String change, String cause, Workspace work)
            throws Exception {
        Database shop = work.site("orders", kind);
        shop.executeScript(
                "CREATE TABLE orders (id integer PRIMARY KEY, item text); INSERT INTO orders VALUES (1, 'pen')");
        work.write(
                "p.klaim",
                "newloc(orders : changes(key id, item)). newloc(log : sql). in(!op, _, !item)@orders. out(op, item)@log");
        work.klaim("capture p.klaim --existing").succeeds();
        work.put("log");
        Child run = work.spawn("run p.klaim --engine " + engine);
        run.runsUntil("the row is handled", () -> work.get("log").equals(List.of("[\"insert\",\"pen\"]")));

        shop.execute(change);

        assertThat(run.result().exits(1).err())
                .contains(cause, "may have been missed", "klaim capture PROGRAM --install");
    }

    @Test
    void everyTemplateFindsAnInstantByAnySpelling(Workspace work) throws Exception {
        work.store(Database.Kind.POSTGRES).executeScript("""
        CREATE TABLE slots (at timestamptz PRIMARY KEY, n integer); INSERT INTO slots VALUES ('2024-03-01 00:00Z', 1), ('2024-03-01 00:00:00.25Z', 2);
        CREATE TABLE jobs (at timestamptz PRIMARY KEY); INSERT INTO jobs VALUES ('2024-03-01 00:00Z')""");
        work.write("p.klaim", """
        newloc(slots : table(key at, n)). newloc(jobs : queue(at)). newloc(log : sql).
        in("2024-03-01T05:30+05:30")@jobs. let(t = "2024-03-01T01:00:00+01:00").
        read(t, !n)@slots. out("read", n)@log.
        update(t, 3)@slots. for(t, !m)@slots { out("for", m)@log }.
        for(!at, !k)@slots where(at > t) { out("later", k)@log }.
        delete(t, _)@slots. readall(_, !left)@slots. out("left", left)@log
        """);

        work.klaim("run p.klaim --drain").succeeds();

        assertThat(work.get("log")).containsExactly("[\"read\",1]", "[\"for\",3]", "[\"later\",2]", "[\"left\",[2]]");
    }

    @Test
    void tuplesThatNothingCanMatchAreToldOf(Workspace work) throws Exception {
        work.write("other.klaim", "newloc(jobs : sql). in(\"theirs\", _)@jobs. Nil");
        work.write("p.klaim", "newloc(jobs : sql). in(\"ours\", !n:int)@jobs. Nil");
        work.klaim("run other.klaim --drain").succeeds();
        work.put("jobs", "[\"theirs\", 1]", "[\"ours\", \"1\"]", "[\"nobody's\", 1]", "[\"ours\", 1, 2]");

        Child run = work.spawn("run p.klaim --console --port 0");

        run.runsUntil("it warns", () -> run.err().contains("warning: jobs has 3 tuples that no trigger"));
        URI metrics = URI.create(run.err().replaceFirst("(?s).*The console is at (\\S+/).*", "$1metrics"));
        try (InputStream page = metrics.toURL().openStream()) {
            assertThat(new String(page.readAllBytes(), UTF_8))
                    .contains("klaim_space_unmatched_tuples{site=\"default\",space=\"jobs\"} 3");
        }
    }

    @Test
    void aWriterOfSeveralTablesIsNoVictimOfTheInstall(Workspace work) throws Exception {
        Database store = work.store(Database.Kind.POSTGRES);
        store.execute("CREATE TABLE a (id integer PRIMARY KEY); CREATE TABLE b (id integer PRIMARY KEY)");
        work.write("both.klaim", """
        newloc(a : changes(key id)). newloc(b : changes(key id)). newloc(log : sql).
        in(_, !id)@a. out("a", id)@log | in(_, !id)@b. out("b", id)@log
        """);

        store.writeAround(
                        () -> work.background("capture both.klaim --existing"),
                        "INSERT INTO b VALUES (1)",
                        "INSERT INTO a VALUES (2)")
                .succeeds();

        work.klaim("run both.klaim --drain").succeeds();
        assertThat(work.get("log")).containsExactlyInAnyOrder("[\"a\",2]", "[\"b\",1]");
    }
}
