package io.klaimflow.system.crash;

import static org.assertj.core.api.Assertions.assertThat;

import io.klaimflow.system.harness.Database;
import io.klaimflow.system.harness.FirstField;
import io.klaimflow.system.harness.PostgresProxy;
import io.klaimflow.system.harness.PostgresProxy.Held;
import io.klaimflow.system.harness.Result;
import io.klaimflow.system.harness.Scale;
import io.klaimflow.system.harness.Slow;
import io.klaimflow.system.harness.SystemTest;
import io.klaimflow.system.harness.Workspace;
import io.klaimflow.testkit.Postgres;
import java.io.IOException;
import java.sql.SQLException;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.EnumSource;

/** The connection breaks around a COMMIT, so that the client cannot know whether it went through. */
@SystemTest
class LostCommitTest {
    private static final String COMMIT = "\\bCOMMIT\\b";

    /** A takeover enters its copy together with its ticket, and is no heartbeat. */
    private static final String WRITES_TOTALS = """
            pid IN (SELECT pid FROM pg_locks WHERE mode = 'RowExclusiveLock'
                      AND relation IN (to_regclass('klaim_meter'), to_regclass('klaim_attempt'), to_regclass('klaim_copy'))
                    EXCEPT SELECT pid FROM pg_locks WHERE relation = to_regclass('klaim_ticket'))""";

    /** A process that runs once, a trigger, and a wait that only the other's effect ends. */
    private static final String PROGRAM = """
            newloc(main : sql). newloc(s1 : sql).
            ( out("once")@s1
            | in(!x, !y)@main. out(x)@s1
            | read(3)@s1. out("woken")@s1 )
            """;

    enum Fate {
        DROPPED,
        REPLY_DROPPED,
        LATE
    }

    private final PostgresProxy proxy = new PostgresProxy(Postgres.shared());
    private final Workspace work;

    LostCommitTest(Workspace work) throws IOException {
        this.work = work;
    }

    @AfterEach
    void closeProxy() throws IOException {
        proxy.close();
    }

    @ParameterizedTest
    @CsvSource({"DROPPED, 1", "REPLY_DROPPED, 1", "LATE, 1", "DROPPED, 2", "REPLY_DROPPED, 2", "LATE, 2"})
    @Slow
    void whicheverCommitOfARunItIsEachEffectHappensOnce(Fate fate, int databases) throws Exception {
        work.write("program.klaim", PROGRAM);
        Database source = work.store(proxy.newDatabase());
        List<Database> stores =
                databases == 1 ? List.of(source) : List.of(source, work.site("s1", proxy.newDatabase()));
        // At the usual size, each commit meets one of the three fates.
        int stride = Scale.of(Fate.values().length, 1);
        int nth = 1 + List.of(Fate.values()).indexOf(fate) % stride;
        while (runLosingCommit(nth, fate, stores)) {
            nth += stride;
        }
        assertThat(nth).as("commits of a run").isGreaterThan(5);
    }

    /** Runs the program on empty stores, and says whether it had that many commits. */
    private boolean runLosingCommit(int nth, Fate fate, List<Database> stores) throws Exception {
        for (Database store : stores) {
            store.execute("DROP SCHEMA public CASCADE; CREATE SCHEMA public");
        }
        FirstField.putNumbers(work, 0, 4);
        CompletableFuture<Held> commit = proxy.hold(COMMIT, nth);
        CompletableFuture<Result> run = work.background("run program.klaim --drain --batch 2 --checkpoint tuple");
        CompletableFuture.anyOf(commit, run).get();
        boolean reached = !commit.cancel(false);
        // Heartbeats and totals for the console are written on the side, and dropped in silence if that fails.
        boolean mayBeOfTotals = reached && stores.get(0).sessions(WRITES_TOTALS) > 0;
        if (reached) {
            lose(commit.get(), fate, () -> run.isDone() || someoneWaitsForALock(stores));
        }

        String err = run.get().succeeds().err();
        if (!mayBeOfTotals) {
            assertThat(err.contains("trying again"))
                    .as("commit %d was noticed: %s", nth, err)
                    .isEqualTo(reached);
        }
        assertThat(work.get("s1"))
                .as("s1 after commit %d", nth)
                .containsExactlyInAnyOrder("[\"once\"]", "[0]", "[1]", "[2]", "[3]", "[\"woken\"]");
        assertThat(work.get("main")).isEmpty();
        return reached;
    }

    @ParameterizedTest
    @EnumSource
    void putSaysThatItCannotKnowAndDoesNotTryAgain(Fate fate) throws Exception {
        work.store(proxy.newDatabase());
        work.put("main", "[0]");
        CompletableFuture<Held> commit = proxy.hold(COMMIT);
        CompletableFuture<Result> put = work.background("put main --tuple [1]");

        lose(commit.get(), fate, put::isDone);

        assertThat(put.get().exits(1).err()).contains("may or may not have been made");
        assertThat(work.get("main")).isEqualTo(fate == Fate.DROPPED ? List.of("[0]") : List.of("[0]", "[1]"));
    }

    /** @param clientWentOn a late commit arrives when this holds */
    private static void lose(Held commit, Fate fate, Callable<Boolean> clientWentOn) throws Exception {
        switch (fate) {
            case DROPPED -> commit.drop();
            case REPLY_DROPPED -> commit.deliverAndLoseReply();
            case LATE -> {
                commit.hangUpOnClient();
                while (!clientWentOn.call()) {
                    Thread.sleep(20);
                }
                commit.deliverAndLoseReply();
            }
        }
    }

    private static boolean someoneWaitsForALock(List<Database> stores) throws SQLException {
        for (Database store : stores) {
            if (store.sessions("wait_event_type = 'Lock'") > 0) {
                return true;
            }
        }
        return false;
    }
}
