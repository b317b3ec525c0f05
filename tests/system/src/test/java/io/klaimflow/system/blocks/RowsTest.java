package io.klaimflow.system.blocks;

import static org.assertj.core.api.Assertions.assertThat;

import io.klaimflow.system.harness.Database;
import io.klaimflow.system.harness.Database.Kind;
import io.klaimflow.system.harness.Result;
import io.klaimflow.system.harness.SystemTest;
import io.klaimflow.system.harness.Workspace;
import java.sql.SQLException;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** Conditions, loops, updates and deletes on users' tables. */
@SystemTest
class RowsTest {
    private static final String DECLARATIONS =
            "newloc(go : sql). newloc(log : sql). newloc(accounts : table(key id, due, balance)).\n";

    private final Workspace work;

    RowsTest(Workspace work) {
        this.work = work;
    }

    private Database accounts(Kind kind) throws SQLException {
        Database database = work.store(kind);
        database.executeScript("""
                CREATE TABLE accounts (id integer PRIMARY KEY, due text, balance integer CHECK (balance >= 0), note text DEFAULT 'kept');
                INSERT INTO accounts (id, due, balance) VALUES (10, '2027-01-01', 5), (20, '2027-02-01', 6), (30, '2027-01-15', 7), (40, '2027-01-02', 8);
                """);
        return database;
    }

    private Result run(String process, String... flags) {
        return work.klaim("run " + work.write("p.klaim", DECLARATIONS + process) + " --drain", flags);
    }

    @ParameterizedTest
    @EnumSource(Kind.class)
    void aLoopSeesRowsAsTheyAreAtTheVisitAndNoneThatCameLater(Kind kind) throws SQLException {
        Database database = accounts(kind);
        String process = """
                for(!id, !due, !balance)@accounts where(due < "2027-02") {
                  out(id, balance)@log. out(id + 1, "2027-01-01", 0)@accounts. update(40, "2027-01-02", id)@accounts. in(id)@go
                }""";
        run(process).succeeds();
        database.execute("DELETE FROM accounts WHERE id = 30");
        work.put("go", "10", "40");

        run(process).succeeds();

        assertThat(work.get("log")).containsExactly("[10,5]", "[40,10]");
        work.assertNoWorkIsStored();
    }

    @ParameterizedTest
    @EnumSource(Kind.class)
    void updateNeverInsertsAndIsUndoneWithItsAtomic(Kind kind) throws SQLException {
        Database database = accounts(kind);
        work.put("go", "[10, 1]", "[11, 1]", "[20, -1]", "[10, 2]");

        run("""
                in(!id, !n)@go.
                try { atomic { update(30, "x", n + 100)@accounts. if update(id, "y", n)@accounts then out(id, "changed")@log else fail("none") } }
                catch(e) { out(id, e.message == "none")@log }""").succeeds();

        assertThat(work.get("log")).containsExactly("[10,\"changed\"]", "[11,true]", "[20,false]", "[10,\"changed\"]");
        assertThat(database.column("SELECT id || ' ' || balance || ' ' || note FROM accounts ORDER BY id"))
                .containsExactly("10 2 kept", "20 6 kept", "30 102 kept", "40 8 kept");
    }

    @ParameterizedTest
    @EnumSource(Kind.class)
    void aDeleteThatFailsOrIsRefusedIsAnErrorOfItsInstanceAlone(Kind kind) throws SQLException {
        Database database = accounts(kind);
        database.executeScript(
                "CREATE TABLE cards (account integer REFERENCES accounts (id)); INSERT INTO cards VALUES (20)");
        work.put("go", "[5, 1]", "[6, 1]", "[8, 8]", "[7, 1]");

        run("""
                in(!most, !bad)@go.
                try { delete(_, _, !b)@accounts where(1 / (b - bad) != 0 and b <= most and b > most - 1) } catch(e) { out(most)@log }""").succeeds();

        assertThat(work.get("log")).containsExactly("[6]", "[8]");
        assertThat(database.column("SELECT id FROM accounts ORDER BY id")).containsExactly("20", "40");
    }

    @ParameterizedTest
    @EnumSource(Kind.class)
    void waitersOnOneTemplateAreEachWokenByTheirOwnCondition(Kind kind) throws SQLException {
        Database database = accounts(kind);
        String process = "in(!least)@go. read(!id, _, !balance)@accounts where(balance >= least). out(least, id)@log";
        work.put("go", "100", "50", "7");
        run(process).succeeds();
        database.execute("UPDATE accounts SET balance = 60 WHERE id = 20");

        run(process).succeeds();

        assertThat(work.get("log")).containsExactly("[7,30]", "[50,20]");
        assertThat(work.status().required("waiting").asInt()).isEqualTo(1);
    }

    @ParameterizedTest
    @EnumSource(Kind.class)
    void aLoopOfManyChunksGoesOnAfterItsDeadLetter(Kind kind) throws SQLException {
        Database database = accounts(kind);
        database.execute(
                "INSERT INTO accounts (id, due, balance) SELECT i, CASE WHEN i <> 2100 THEN '2028' END, 0 FROM"
                        + " (WITH RECURSIVE s (i) AS (SELECT 101 UNION ALL SELECT i + 1 FROM s WHERE i < 3600) SELECT i FROM s) AS s");
        String process = """
                { each(!id, !due, !balance)@accounts where(due >= "2028"). update(id, due, balance + 1)@accounts }.
                delete(!id, _, 1)@accounts where(id > 200)""";
        run(process).exits(3);
        assertThat(database.number("SELECT count(*) FROM accounts WHERE balance = 1"))
                .isEqualTo(1999);
        database.execute("UPDATE accounts SET due = '2028' WHERE id = 2100");
        work.klaim("dead retry --all").succeeds();

        run(process).succeeds();

        assertThat(database.number("SELECT count(*) FROM accounts")).isEqualTo(104);
        work.assertNoWorkIsStored();
    }

    @ParameterizedTest
    @EnumSource(Kind.class)
    void aViewShowsTheTurnsOwnWritesAndCannotBeWritten(Kind kind) throws SQLException {
        accounts(kind).execute("CREATE VIEW rich AS SELECT id, balance FROM accounts WHERE balance > 7");
        String view = "newloc(rich : table(id, balance)).\n";

        assertThat(run(view + "delete(_, _)@rich").exits(2).err()).contains("line 3: rich is a view");
        run(view + "readall(!a, _)@rich. update(10, null, 9)@accounts. readall(!b, _)@rich. out(a, b)@log")
                .succeeds();

        assertThat(work.get("log")).containsExactly("[[40],[10,40]]");
    }

    @ParameterizedTest
    @EnumSource(Kind.class)
    void aRefusedDeleteLeavesNoTraceInItsTurn(Kind kind) throws SQLException {
        accounts(kind)
                .executeScript(
                        "CREATE TABLE cards (account integer REFERENCES accounts (id)); INSERT INTO cards VALUES (20)");

        run("""
                read(10, _, _)@accounts. out(1)@go. out(2)@go.
                atomic { try { delete(_, _, _)@accounts } catch(e) { delete(1)@go } }.
                delete(10, _, _)@accounts.
                readall(!ids, _, _)@accounts. if readp(10, _, _)@accounts then Nil else out(ids)@log""").succeeds();

        assertThat(work.get("log")).containsExactly("[[20,30,40]]");
        assertThat(work.get("go")).containsExactly("[2]");
    }

    @ParameterizedTest
    @EnumSource(Kind.class)
    void aLaterRowInThePlaceOfADeletedOneIsNotVisited(Kind kind) throws SQLException {
        accounts(kind).executeScript("CREATE TABLE names (name text); INSERT INTO names VALUES ('a'), ('b')");

        run("newloc(names : table(name)). for(!x)@names { out(x)@log. delete(\"b\")@names. out(\"new\")@names }")
                .succeeds();

        assertThat(work.get("log")).containsExactly("[\"a\"]");
    }

    @ParameterizedTest
    @EnumSource(Kind.class)
    void aLargeTreeInOneTableCanBeDeleted(Kind kind) throws SQLException {
        Database database = accounts(kind);
        database.executeScript("""
                CREATE TABLE nodes (id integer PRIMARY KEY, parent integer REFERENCES nodes (id));
                CREATE INDEX nodes_by_parent ON nodes (parent);
                INSERT INTO nodes WITH RECURSIVE s (i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM s WHERE i < 2500)
                SELECT i, nullif(i / 2, 0) FROM s""");

        run("newloc(nodes : table(id, parent)). delete(_, _)@nodes").succeeds();

        assertThat(database.number("SELECT count(*) FROM nodes")).isZero();
    }
}
