package io.klaimflow.sql;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.junit.jupiter.api.Assumptions.assumeFalse;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import io.klaimflow.lang.code.Locality;
import io.klaimflow.lang.value.Json;
import io.klaimflow.lang.value.Value;
import io.klaimflow.runtime.model.Inbox;
import io.klaimflow.runtime.model.UserTable;
import io.klaimflow.runtime.store.Capture;
import io.klaimflow.runtime.store.Driver;
import io.klaimflow.runtime.store.Inboxes;
import io.klaimflow.runtime.store.Store;
import io.klaimflow.runtime.store.StoreException;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedClass;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Triggers that follow a user's table. */
@ParameterizedClass
@EnumSource(Database.Kind.class)
class CaptureContractTest extends TableFixture {
    private static final Inbox INBOX = new Inbox(PROGRAM, "t");
    private static final String ITEMS = "CREATE TABLE t (id integer PRIMARY KEY, name text, other text)";

    CaptureContractTest(Database.Kind kind, @TempDir Path directory) {
        super(kind, directory);
    }

    private static Capture capture(String table, String columns) {
        Locality.Table kind = table(table, columns).kind();
        return new Capture(INBOX, table, new Locality.Changes(kind.columns(), kind.keys()));
    }

    private Capture install(String table, String columns, boolean existing) {
        Capture capture = capture(table, columns);
        store.schema().apply(List.of(new Capture.Install(capture, existing)));
        assertThat(fault(capture)).isEmpty();
        return capture;
    }

    private String fault(Capture capture) {
        return read(tx -> tx.inboxes().check(capture)).map(Capture.Fault::cause).orElse("");
    }

    private List<Inboxes.Entry> entries() {
        return write(tx -> tx.inboxes().claim(INBOX, ALL));
    }

    /** Each as its JSON, without quotes and brackets. */
    private List<String> changes() {
        return entries().stream()
                .map(entry -> Json.writeTuple(((Inboxes.Tuple) entry).fields()).replaceAll("[\"\\[\\]]", ""))
                .toList();
    }

    @Test
    void eachChangeOfAListedColumnIsCapturedOnce() {
        define(
                ITEMS.replace("name text", onSqlite() ? "name text COLLATE NOCASE" : "name text"),
                "INSERT INTO t VALUES (1, 'before', '')");
        install("t", "key id, name", false);
        install("T", "name, key id", false);

        define(
                "INSERT INTO t VALUES (2, 'a', ''), (3, NULL, '')",
                "UPDATE t SET name = name, other = 'x'",
                "UPDATE t SET name = 'A' WHERE id = 2",
                "UPDATE t SET id = 4, name = 'b' WHERE id = 3",
                "INSERT INTO t VALUES (2, 'c', '') ON CONFLICT (id) DO UPDATE SET name = 'c'",
                "INSERT INTO t VALUES (2, 'd', '') ON CONFLICT DO NOTHING",
                "DELETE FROM t WHERE id = 1",
                "BEGIN",
                "INSERT INTO t VALUES (5, 'undone', '')",
                "ROLLBACK");

        assertThat(changes())
                .containsExactly(
                        "insert,a,2",
                        "insert,null,3",
                        "update,A,2",
                        "delete,null,3",
                        "insert,b,4",
                        "update,c,2",
                        "delete,before,1");
        define(onSqlite() ? "DELETE FROM t" : "TRUNCATE t");
        assertThat(changes()).containsExactlyInAnyOrder("delete,c,2", "delete,b,4");
    }

    @Test
    void withoutAKeyEachUpdateIsOne() {
        define("CREATE TABLE t (id integer, name text)");
        install("t", "id, name", false);

        define("INSERT INTO t VALUES (1, 'a'), (1, 'a')", "UPDATE t SET id = 2", "DELETE FROM t");

        assertThat(changes())
                .containsExactly("insert,1,a", "insert,1,a", "update,2,a", "update,2,a", "delete,2,a", "delete,2,a");
    }

    @Test
    void aTupleIsWhatALookUpGivesWhateverTheWritersSettings() {
        String columns = "key id, t, r'?%s$body$\\, x, ok, code, at, wall, doc, days, bytes";
        define(
                "CREATE TABLE \"It's $body$\" (id $serial, t text, \"r'?%s$body$\\\" numeric, x double precision, ok boolean, code char(3), at timestamptz, wall timestamp, doc json, days daterange, bytes "
                        + (onSqlite() ? "blob)" : "bytea)"));
        String insert = "INSERT INTO \"It's $body$\" VALUES (" + (onSqlite() ? "NULL, json('[1]')" : "DEFAULT, '[1]'")
                + ", 0.10, 0.30000000000000004, true, 'dk', '2024-01-01T10:00:00Z', '2024-01-01 10:00:00', '{\"a\": [1e40]}', '[2024-03-04,2024-03-05)', "
                + (onSqlite() ? "x'00ff')" : "'\\x00ff')");
        define(insert);
        install("It's $body$", columns, true);
        // The driver ends a connection whose DateStyle changes, so that is set only while the statement runs.
        define(
                onSqlite()
                        ? insert
                        : "SET TimeZone = 'Asia/Tokyo'; SET bytea_output = escape; SET extra_float_digits = 0;"
                                + " CREATE FUNCTION write() RETURNS void LANGUAGE sql SET DateStyle = 'SQL, DMY' AS $w$"
                                + insert + "$w$; SELECT write()");

        List<List<Value>> expected = tuples(
                2,
                i -> "[" + (i + 1)
                        + ", \"[1]\", 0.1, 0.30000000000000004, true, \"dk\", \"2024-01-01T10:00:00Z\", \"2024-01-01T10:00:00\", {\"a\": [1e40]}, \"[2024-03-04,2024-03-05)\", \"\\\\x00ff\"]");
        assertThat(entries())
                .map(entry -> ((Inboxes.Tuple) entry).fields().stream().skip(1).toList())
                .isEqualTo(expected);
        assertThat(rows(table("It's $body$", columns))).isEqualTo(expected);
    }

    @Test
    void aWideTableIsCapturedAndRead() {
        List<String> names = IntStream.range(0, 1100).mapToObj(i -> "c" + i).toList();
        define("CREATE TABLE t (" + String.join(" smallint, ", names) + " smallint)");
        install("t", String.join(", ", names), false);
        UserTable table = table("t", String.join(", ", names));
        String fields =
                IntStream.range(0, names.size()).mapToObj(String::valueOf).collect(Collectors.joining(","));

        putAll(table, "[" + fields + "]");

        assertThat(changes()).containsExactly("insert," + fields);
        assertThat(rows(table)).isEqualTo(tuples("[" + fields + "]"));
    }

    @Test
    void aValueThatIsNoneOfTheLanguagesStopsNoWriter() {
        define("CREATE TABLE t (id integer PRIMARY KEY, doc json)");
        install("t", "key id, doc", false);

        define("INSERT INTO t VALUES (1, '\"\\u0000\"'), (2, '1')");

        assertThat(entries()).hasExactlyElementsOfTypes(Inboxes.Garbled.class, Inboxes.Tuple.class);
    }

    @Test
    void otherColumnsMayComeAndGo() {
        define(ITEMS);
        Capture capture = install("t", "key id, name", false);

        define(
                "ALTER TABLE t ADD COLUMN more integer",
                "ALTER TABLE t RENAME more TO most",
                "ALTER TABLE t DROP COLUMN other",
                "INSERT INTO t VALUES (1, 'a', 2)");

        assertThat(changes()).containsExactly("insert,1,a");
        assertThat(fault(capture)).isEmpty();
        assertThat(fault(capture("t", "name, key id"))).isEmpty();
        assertThat(fault(capture("t", "key id, name, most"))).isEqualTo("the column most is listed and not captured");
        assertThat(fault(capture("t", "key id"))).isEqualTo("the column name is captured and no longer listed");
        assertThat(fault(capture("t", "id, name"))).contains("other columns as key");
    }

    @Test
    void aRenamedColumnStopsNoWriterAndIsAFault() {
        define(ITEMS);
        Capture capture = install("t", "key id, name", false);

        define(
                "INSERT INTO t VALUES (1, 'a', '')",
                "ALTER TABLE t RENAME name TO title",
                "INSERT INTO t VALUES (2, 'b', '')",
                "DELETE FROM t WHERE id = 1");

        assertThat(fault(capture)).contains("has no column `name`");
        assertThat(changes())
                .containsExactly(
                        "insert,1,a",
                        onSqlite() ? "insert,2,b" : "insert,2,null",
                        onSqlite() ? "delete,1,a" : "delete,1,null");
        define("ALTER TABLE t RENAME other TO name");
        assertThat(fault(capture)).isNotEmpty();
    }

    @Test
    void noChangeOfColumnsMakesAWriterInPostgresFail() {
        assumeFalse(onSqlite(), "SQLite refuses to drop a column that a trigger reads");
        define("CREATE TABLE t (id integer PRIMARY KEY, at timestamptz, price money, count integer)");
        Capture capture = install("t", "key id, at, price, count", false);

        define(
                "INSERT INTO t VALUES (1, NULL, 1, 1)",
                "ALTER TABLE t ALTER id TYPE bigint",
                "INSERT INTO t VALUES (2, NULL, 2, 2)");
        assertThat(fault(capture)).isEmpty();
        define(
                "ALTER TABLE t ALTER at TYPE text, ALTER price TYPE text, DROP count",
                "INSERT INTO t VALUES (3, 'soon', 'cheap')");

        assertThat(changes()).containsExactly("insert,1,null,1,1", "insert,2,null,2,2", "insert,3,soon,null,null");
        define("ALTER TABLE t DROP id", "UPDATE t SET at = 'later'", "TRUNCATE t");
        assertThat(fault(capture)).isNotEmpty();
    }

    @Test
    void aTableThatIsMadeAnewIsAFault() {
        define(ITEMS);
        Capture capture = install("t", "key id, name", false);

        define(
                ITEMS.replace(" t ", " fresh "),
                "DROP TABLE t",
                "ALTER TABLE fresh RENAME TO t",
                "INSERT INTO t VALUES (1, 'a', '')");

        assertThat(fault(capture)).contains("is gone");
        install("t", "key id, name", true);
        assertThat(changes()).containsExactly("insert,1,a");
    }

    @Test
    void aTriggerThatWasDisabledIsAFaultAndAReplicaIsFollowed() {
        assumeFalse(onSqlite(), "SQLite cannot disable a trigger");
        define(ITEMS);
        Capture capture = install("t", "key id, name", false);

        define("SET session_replication_role = replica", "INSERT INTO t VALUES (1, 'a', '')");
        assertThat(changes()).containsExactly("insert,1,a");

        define("ALTER TABLE t DISABLE TRIGGER ALL", "ALTER TABLE t ENABLE TRIGGER ALL");
        assertThat(fault(capture)).contains("disabled");
    }

    @Test
    void partitionsAreFollowedAndANewOneIsAFault() {
        assumeFalse(onSqlite(), "SQLite has no partitions");
        define(
                ITEMS + " PARTITION BY RANGE (id)",
                "CREATE TABLE low PARTITION OF t FOR VALUES FROM (0) TO (10)",
                "CREATE TABLE high PARTITION OF t FOR VALUES FROM (10) TO (20)");
        Capture capture = install("t", "key id, name", false);

        define(
                "INSERT INTO low VALUES (1, 'a', ''), (2, 'b', '')",
                "UPDATE t SET id = 11 WHERE id = 1",
                "TRUNCATE high",
                "TRUNCATE t");

        assertThat(changes())
                .containsExactly("insert,1,a", "insert,2,b", "delete,1,a", "insert,11,a", "delete,11,a", "delete,2,b");
        define("ALTER TABLE t DETACH PARTITION low", "ALTER TABLE t ATTACH PARTITION low FOR VALUES FROM (0) TO (10)");
        assertThat(fault(capture)).isEqualTo("the partition low was detached, or restored from a dump");
        install("t", "key id, name", false);
        define("CREATE TABLE rest PARTITION OF t DEFAULT");
        assertThat(fault(capture)).isEqualTo("the partition rest is new");
    }

    @Test
    void aFunctionThatWritesTheRowAgainLeavesNoStaleLastChange() {
        assumeFalse(onSqlite(), "SQLite's functions cannot write");
        define(
                ITEMS,
                "CREATE FUNCTION rename(which integer) RETURNS void LANGUAGE sql AS 'UPDATE t SET name = ''late'' WHERE id = which'",
                "CREATE FUNCTION revive(which integer) RETURNS void LANGUAGE sql AS 'INSERT INTO t VALUES (which, ''back'')'");
        install("t", "key id, name", false);

        define("INSERT INTO t VALUES (1, 'early', '') RETURNING rename(id)");
        assertThat(changes()).containsExactly("update,1,late", "insert,1,late");
        define("DELETE FROM t RETURNING revive(id)");
        assertThat(changes()).containsExactly("insert,1,back", "delete,1,late", "insert,1,back");
    }

    @Test
    void whatCannotBeFollowedRightlyIsRefused() {
        define(ITEMS, "CREATE VIEW v AS SELECT * FROM t");
        assertThatThrownBy(() -> install("v", "id", false)).hasMessageContainingAll("is a view", "cannot be captured");
        assertThatThrownBy(() -> install("t", "key name", false))
                .hasMessageContaining("no primary key or unique index");
        if (!onSqlite()) {
            define("CREATE TABLE child () INHERITS (t)", "CREATE TABLE late (id integer PRIMARY KEY DEFERRABLE)");
            assertThatThrownBy(() -> install("t", "key id", false)).hasMessageContaining("child, which inherits");
            assertThatThrownBy(() -> install("late", "key id", false)).hasMessageContaining("deferrable");
        }
    }

    @Test
    void aTruncateUnderAnOldSnapshotSaysWhatItMayMiss() {
        assumeFalse(onSqlite(), "SQLite has no TRUNCATE");
        define(ITEMS);
        install("t", "key id, name", false);

        define("BEGIN ISOLATION LEVEL REPEATABLE READ", "TRUNCATE t", "COMMIT");

        assertThat(entries()).singleElement().asString().contains("earlier snapshot");
    }

    @ParameterizedTest
    @ValueSource(strings = {"OFF", "ON"})
    void rowsThatReplaceRemovesAreDeletes(String recursiveTriggers) {
        assumeTrue(onSqlite(), "only SQLite has OR REPLACE");
        define(
                "CREATE TABLE t (id INTEGER PRIMARY KEY, name text, code text UNIQUE COLLATE NOCASE, mail text, live integer)",
                "CREATE UNIQUE INDEX \"odd (index\" ON t (lower(substr(mail, 1, 9)) /* , ( */ DESC) WHERE t.live AND mail <> ')'");
        Capture capture = install("t", "key id, name", false);
        define(
                "INSERT INTO t VALUES (1, 'a', 'x', 'm', 0), (2, 'b', 'y', 'm', 1), (3, 'c', 'z', 'n', 1), (4, 'd', 'w', 'o', 1)");
        assertThat(changes()).hasSize(4);

        define(
                "PRAGMA recursive_triggers = " + recursiveTriggers,
                "INSERT OR IGNORE INTO t VALUES (1, 'ignored', 'y', '', 0)",
                "REPLACE INTO t VALUES (1, 'again', 'x', 'm', 0)",
                "REPLACE INTO t VALUES (5, 'e', 'v', 'M', 1)",
                "UPDATE OR REPLACE t SET code = 'Z' WHERE id = 5",
                "UPDATE OR REPLACE t SET id = 4 WHERE id = 5");

        assertThat(changes())
                .containsExactly(
                        "delete,1,a",
                        "insert,1,again",
                        "delete,2,b",
                        "insert,5,e",
                        "delete,3,c",
                        "delete,4,d",
                        "delete,5,e",
                        "insert,4,e");
        define("CREATE UNIQUE INDEX by_name ON t (name)");
        assertThat(fault(capture)).isEqualTo("the index by_name is new");
    }

    @Test
    void aKeysLastChangeHasWhatTheTablesOwnTriggersLeft() {
        define(ITEMS);
        install("t", "key id, name", false);
        String touch = "UPDATE t SET name = 'touched' WHERE id >= NEW.id;";
        String undelete = "INSERT INTO t SELECT OLD.id, 'back', '' WHERE OLD.id = 1;";
        if (onSqlite()) {
            define(
                    "CREATE TRIGGER a AFTER INSERT ON t BEGIN " + touch + " END",
                    "CREATE TRIGGER b AFTER DELETE ON t BEGIN " + undelete + " END");
        } else {
            define(
                    "CREATE FUNCTION a() RETURNS trigger LANGUAGE plpgsql AS $$BEGIN " + touch + " RETURN NULL; END$$",
                    "CREATE TRIGGER a AFTER INSERT ON t FOR EACH ROW EXECUTE FUNCTION a()",
                    "CREATE FUNCTION b() RETURNS trigger LANGUAGE plpgsql AS $$BEGIN " + undelete
                            + " RETURN NULL; END$$",
                    "CREATE TRIGGER b AFTER DELETE ON t FOR EACH ROW EXECUTE FUNCTION b()");
        }

        define("INSERT INTO t VALUES (1, 'a', ''), (2, 'b', '')", "DELETE FROM t WHERE id = 1");

        Map<String, String> last = new TreeMap<>();
        changes().forEach(change -> last.put(change.split(",", -1)[1], change.replace("update", "insert")));
        assertThat(last.values()).containsExactly("insert,1,touched", "insert,2,touched");
    }

    @Test
    void aWriterNeedsNoRightOnTheInboxAndRowSecurityHidesNoRowUnseen() {
        assumeFalse(onSqlite(), "SQLite has no roles");
        String schema = database.column("SELECT current_schema()").get(0);
        define(
                ITEMS,
                "CREATE ROLE shop LOGIN",
                "GRANT INSERT, TRUNCATE ON t TO shop",
                "GRANT USAGE ON SCHEMA " + schema + " TO shop");
        Capture capture = install("t", "key id, name", false);

        define("SET ROLE shop", "INSERT INTO t VALUES (1, 'a', '')", "TRUNCATE t");

        assertThat(changes()).containsExactly("insert,1,a", "delete,1,a");
        define("ALTER TABLE t ENABLE ROW LEVEL SECURITY");
        assertThatThrownBy(() -> new SqlDriver()
                        .script(
                                database.url() + "&options=-c%20role%3Dshop",
                                List.of(new Capture.Install(capture, true))))
                .hasMessageContaining("row security hides rows");
    }

    @Test
    void thePrintedScriptNeedsNoStoreAndMakesNone(@TempDir Path directory) {
        Database plain = either(directory.resolve("plain.db"));
        plain.execute(ITEMS, "INSERT INTO t VALUES (1, 'a', '')");
        Capture capture = capture("t", "key id, name");

        List<String> script = new SqlDriver().script(plain.url(), List.of(new Capture.Install(capture, true)));

        assertThatThrownBy(() -> new SqlDriver().open(plain.url(), Driver.Access.LOOK))
                .isInstanceOf(StoreException.Absent.class);
        plain.execute(Stream.of(List.of("BEGIN"), script, List.of("COMMIT", "DELETE FROM t"))
                .flatMap(List::stream)
                .toArray(String[]::new));
        try (Store later = plain.open()) {
            later.execute(tx -> {
                assertThat(tx.inboxes().check(capture)).isEmpty();
                assertThat(tx.inboxes().claim(INBOX, ALL)).hasSize(2);
            });
        }
    }

    @Test
    void removingKeepsWhatWasCapturedAndDroppingLeavesNothing() {
        define(ITEMS);
        Capture capture = install("t", "key id, name", false);
        define("INSERT INTO t VALUES (1, 'a', '')");

        store.schema().apply(List.of(new Capture.Remove(INBOX)));
        define("INSERT INTO t VALUES (2, 'b', '')");

        assertThat(fault(capture)).contains("has not been installed");
        assertThat(changes()).containsExactly("insert,1,a");
        install("t", "key id, name", false);
        define("INSERT INTO t VALUES (3, 'c', '')");
        assertThat(store.schema().dropInbox(INBOX, true, catalog -> {})).isFalse();
        assertThat(store.schema().dropInbox(INBOX, false, catalog -> {})).isTrue();
        String names = onSqlite()
                ? "SELECT name FROM sqlite_master"
                : "SELECT relname FROM pg_class WHERE relnamespace = current_schema()::regnamespace UNION SELECT proname FROM pg_proc WHERE pronamespace = current_schema()::regnamespace";
        assertThat(database.column(names)).noneMatch(name -> name.matches("klaim_(inbox|changes)_[0-9a-f]{24}.*"));
    }

    @Test
    void anIdIsRememberedForSevenDaysAfterItWasLastSeen() {
        store.schema().createInbox(INBOX);
        long week = Inboxes.IDS_KEPT.toMillis();
        Inboxes.Delivery a = new Inboxes.Delivery("a", "[\"a\"]");
        Inboxes.Delivery b = new Inboxes.Delivery("b", "[\"b\"]");
        Inboxes.Delivery nameless = new Inboxes.Delivery(null, "[\"nameless\"]");

        change(tx -> tx.inboxes().add(INBOX, List.of(b, a, b, nameless, nameless), week));
        change(tx -> tx.inboxes().add(INBOX, List.of(a), 2 * week - 1));
        change(tx -> tx.inboxes().add(INBOX, List.of(a, b), 2 * week));

        assertThat(changes()).containsExactly("b", "a", "nameless", "nameless", "b");
        change(tx -> tx.inboxes().add(INBOX, List.of(a), 4 * week));
        assertThat(database.column("SELECT at_ms FROM klaim_delivery")).hasSize(1);
    }
}
