package io.klaimflow.system;

import static org.assertj.core.api.Assertions.assertThat;

import io.klaimflow.system.harness.Child;
import io.klaimflow.system.harness.Database;
import io.klaimflow.system.harness.Database.Kind;
import io.klaimflow.system.harness.SystemTest;
import io.klaimflow.system.harness.Workspace;
import io.klaimflow.testkit.Postgres;
import java.sql.Connection;
import java.sql.SQLException;
import java.sql.Statement;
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
        int tuples = 30_000;
        try (Postgres server = Postgres.start(false)) {
            Database store = work.store(Database.on(server));
            FirstField.install(work);
            FirstField.putNumbers(work, 0, tuples);
            // One batch of many checkpoints: the second restart comes while it is still being replayed.
            Child run = work.spawn(FirstField.DRAIN + "--no-fuse --checkpoint 10 --batch " + tuples);

            long moved = 0;
            for (int restart = 0; restart < 2; restart++) {
                awaitMoved(run, store, moved + 1);
                server.restart();
                moved = store.count("s1");
                assertThat(moved).isLessThan(tuples);
            }

            run.result().succeeds();
            FirstField.assertMovedInOrder(work, tuples);
        }
    }

    @Test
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
