package io.klaimflow.system;

import static org.assertj.core.api.Assertions.assertThat;

import io.klaimflow.system.harness.Child;
import io.klaimflow.system.harness.Database;
import io.klaimflow.system.harness.Database.Kind;
import io.klaimflow.system.harness.FirstField;
import io.klaimflow.system.harness.PostgresProxy;
import io.klaimflow.system.harness.Result;
import io.klaimflow.system.harness.Slow;
import io.klaimflow.system.harness.SystemTest;
import io.klaimflow.system.harness.Workspace;
import io.klaimflow.testkit.Postgres;
import java.sql.Connection;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicInteger;
import org.junit.jupiter.api.Test;

/** What a database's other users, and its administrator, do while a program runs. */
@SystemTest
class SharedDatabaseTest {
    private final Workspace work;

    SharedDatabaseTest(Workspace work) {
        this.work = work;
    }

    private static String insert(int number) {
        return "INSERT INTO space_main (tuple) VALUES ('[" + number + ", \"y\"]')";
    }

    /** Starts the program, and returns when it has moved tuple 0. */
    private Child startRun(Database store) throws Exception {
        FirstField.install(work);
        Child run = work.spawn(FirstField.RUN);
        store.execute(insert(0));
        awaitMoved(run, store, 1);
        return run;
    }

    private static void awaitMoved(Child run, Database store, long tuples) throws Exception {
        run.runsUntil(tuples + " tuples are moved", () -> store.count("s1") >= tuples);
    }

    @Test
    void workGoesOnUnaidedWhenTheDatabaseRestartsAlsoDuringARecovery() throws Exception {
        try (Postgres server = Postgres.start(false);
                PostgresProxy proxy = new PostgresProxy(server)) {
            Database store = work.store(proxy.newDatabase());
            FirstField.install(work);
            FirstField.putNumbers(work, 0, 10);
            String effect = "INSERT INTO \\S*space_s1";
            CompletableFuture<PostgresProxy.Held> next = proxy.hold(effect, 4);
            // One batch of many checkpoints, so the later restarts come before and after its replay's first commit.
            CompletableFuture<Result> run = work.background(FirstField.DRAIN + "--no-fuse --checkpoint tuple");
            List<Long> movedAtRestart = new ArrayList<>();
            for (int restart = 1; restart <= 3; restart++) {
                CompletableFuture.anyOf(next, run).get();
                next = proxy.hold(effect, restart);
                movedAtRestart.add(store.count("s1"));
                if (restart == 3) {
                    next.cancel(false);
                }
                server.restart();
            }

            run.get().succeeds();
            assertThat(movedAtRestart).containsExactly(3L, 3L, 4L);
            FirstField.assertMovedInOrder(work, 10);
        }
    }

    @Test
    @Slow
    void anIdleRunWhoseConnectionsAreEndedStillSeesTuplesArrive() throws Exception {
        Database store = work.store(Kind.POSTGRES);
        FirstField.install(work);
        work.write(
                "wait.klaim",
                "newloc(main : sql). newloc(keys : sql). newloc(s1 : sql). in(!x, _)@main. in(x)@keys. out(x)@s1");
        store.execute(insert(0));
        Child run = work.spawn("run wait.klaim");
        run.runsUntil(
                "an instance waits", () -> work.status().required("waiting").asInt() == 1);

        endOtherSessions(store);
        store.execute("INSERT INTO space_keys (tuple) VALUES ('[0]'), ('[1]')");
        awaitMoved(run, store, 1);
        endOtherSessions(store);
        store.execute(insert(1));
        awaitMoved(run, store, 2);

        run.terminate().succeeds();
        FirstField.assertMovedInOrder(work, 2);
    }

    private static void endOtherSessions(Database store) throws SQLException {
        assertThat(store.number("SELECT count(pg_terminate_backend(pid, 5000)) FROM pg_stat_activity"
                        + " WHERE datname = current_database() AND application_name = 'klaimflow'"))
                .isPositive();
    }

    /** The snapshot keeps every deleted row, so claims skip them by id, and with them a row that commits late. */
    @Test
    @Slow
    void aSnapshotThatStaysOpenUnderLoadChangesNoResult() throws Exception {
        int tuples = 100_000;
        Database store = work.store(Kind.POSTGRES);
        FirstField.install(work);
        try (Connection reader = store.connect();
                Statement snapshot = reader.createStatement();
                Connection late = store.connect();
                Statement lateSql = late.createStatement()) {
            lateSql.execute("BEGIN; " + insert(tuples));
            FirstField.putNumbers(work, 0, tuples);
            snapshot.execute("BEGIN ISOLATION LEVEL REPEATABLE READ; SELECT count(*) FROM klaim_space");

            Child run = work.spawn(FirstField.RUN + "--batch 500");
            run.runsUntil("half is moved", () -> store.number("SELECT max(id) FROM space_s1") > tuples / 2);
            lateSql.execute("COMMIT");
            run.runsUntil("all is moved", () -> store.number("SELECT max(id) FROM space_s1") > tuples);
            run.terminate().succeeds();

            try (ResultSet old = snapshot.executeQuery("SELECT count(*) FROM space_main")) {
                old.next();
                assertThat(old.getInt(1))
                        .as("rows that the snapshot still sees")
                        .isEqualTo(tuples);
            }
        }
        assertThat(store.number("WITH gone AS (DELETE FROM space_s1 WHERE tuple = '[" + tuples
                        + "]' RETURNING 1) SELECT count(*) FROM gone"))
                .as("effects of the late row")
                .isOne();
        FirstField.assertMovedInOrder(work, tuples);
    }

    @Test
    @Slow
    void aRunOutwaitsAWriterThatHoldsSqlitesLockPastTheBusyTimeout() throws Exception {
        Database store = work.store(Kind.SQLITE);
        FirstField.install(work);
        FirstField.putNumbers(work, 0, 20_000);
        Child run = work.spawn(FirstField.DRAIN + "--batch 20");
        awaitMoved(run, store, 1);

        try (Connection writer = store.connect();
                Statement sql = writer.createStatement()) {
            sql.execute("BEGIN IMMEDIATE");
            sql.execute(insert(20_000));
            run.runsUntil("it says that the store is locked", () -> run.err().contains("holds the database's lock"));
            sql.execute("COMMIT");
        }

        run.result().succeeds();
        FirstField.assertMovedInOrder(work, 20_001);
    }

    @Test
    void anIdleRunHoldsNoWriteLock() throws Exception {
        Database store = work.store(Kind.SQLITE);
        Child run = startRun(store);

        try (Connection writer = store.connect();
                Statement sql = writer.createStatement()) {
            sql.execute("PRAGMA busy_timeout = 0");
            AtomicInteger inARow = new AtomicInteger();
            run.runsUntil("the lock has been free for many polls on end", () -> {
                inARow.set(takesLockAtOnce(sql) ? inARow.get() + 1 : 0);
                return inARow.get() == 50;
            });
        }
    }

    private static boolean takesLockAtOnce(Statement sql) throws SQLException {
        try {
            sql.execute("BEGIN IMMEDIATE");
        } catch (SQLException busy) {
            return false;
        }
        sql.execute("ROLLBACK");
        return true;
    }

    @Test
    void anInsertThatCommitsLateIsHandledOnceAndOneThatRollsBackStallsNothing() throws Exception {
        Database store = work.store(Kind.POSTGRES);
        Child run = startRun(store);

        try (Connection late = store.connect();
                Statement lateSql = late.createStatement()) {
            lateSql.execute("BEGIN; " + insert(3));
            store.execute("BEGIN; " + insert(-1) + "; ROLLBACK");
            store.execute(insert(1));
            awaitMoved(run, store, 2);
            store.execute(insert(2));
            awaitMoved(run, store, 3);
            lateSql.execute("COMMIT");
        }
        awaitMoved(run, store, 4);

        run.terminate().succeeds();
        FirstField.assertMovedInOrder(work, 4);
    }

    @Test
    void rowsThatRepeatTheIdsOfAnEmptiedSqliteSpaceAreHandled() throws Exception {
        Database store = work.store(Kind.SQLITE);
        Child run = startRun(store);

        for (int first = 1; first < 7; first += 2) {
            store.execute("INSERT INTO space_main (id, tuple) VALUES (1, '[%d, 0]'), (2, '[%d, 0]')"
                    .formatted(first, first + 1));
            awaitMoved(run, store, first + 2);
        }

        run.terminate().succeeds();
        FirstField.assertMovedInOrder(work, 7);
    }
}
