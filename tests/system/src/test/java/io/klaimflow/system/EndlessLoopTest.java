package io.klaimflow.system;

import static org.assertj.core.api.Assertions.assertThat;

import io.klaimflow.system.harness.Child;
import io.klaimflow.system.harness.Database;
import io.klaimflow.system.harness.Database.Kind;
import io.klaimflow.system.harness.Slow;
import io.klaimflow.system.harness.SystemTest;
import io.klaimflow.system.harness.Workspace;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** An instance that loops for ever neither starves the others nor blocks a clean stop. */
@SystemTest
class EndlessLoopTest {
    private static final String OTHERS = """
            | in(!n)@jobs. out(n)@started. in(n)@go. sleep(10ms). out(n)@done
            """;
    private static final String SPACES =
            "newloc(jobs : sql). newloc(started : sql). newloc(go : sql). newloc(done : sql). newloc(table1 : sql).\n";

    private final Workspace work;

    EndlessLoopTest(Workspace work) {
        this.work = work;
    }

    @ParameterizedTest
    @EnumSource
    void aLoopThatNeverWaits(Kind kind) throws Exception {
        othersGoOn(kind, "", "proc Spin(n) { Spin(n + 1) } Spin(0)");

        assertThat(work.status().get("ready").asInt()).isEqualTo(1);
    }

    @ParameterizedTest
    @EnumSource
    @Slow
    void loopsThatFillEveryBatchWithWakeUps(Kind kind) throws Exception {
        othersGoOn(kind, "--batch 1", """
                proc Play(mine, theirs) { in(mine)@table1. out(theirs)@table1. Play(mine, theirs) }
                Play("ping", "pong") | Play("pong", "ping") | out("ping")@table1
                """);

        assertThat(work.get("table1")).hasSize(1);
    }

    @Test
    void moreLoopingReadersThanFitInABatch() throws Exception {
        othersGoOn(Kind.SQLITE, "--batch 2", """
                proc Look() { read("sign")@table1. Look() }
                Look() | Look() | Look() | Look() | Look() | sleep(100ms). out("sign")@table1
                """);
    }

    private void othersGoOn(Kind kind, String flags, String loops) throws Exception {
        Database store = work.store(kind);
        work.write("app.klaim", SPACES + "Nil");
        work.klaim("run app.klaim --drain").succeeds();
        work.write("app.klaim", SPACES + loops + OTHERS);
        Child run = work.spawn("run app.klaim " + flags);
        run.runsUntil("the loops are busy", () -> store.number("SELECT max(txid) FROM klaim_stream") > 12);

        work.put("jobs", "1");
        run.runsUntil("the trigger has fired", () -> store.count("started") == 1);
        work.put("go", "1");
        run.runsUntil("the instance has woken and slept", () -> store.count("done") == 1);

        run.terminate().succeeds();
    }
}
