package io.klaimflow.system;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import io.klaimflow.system.harness.Child;
import io.klaimflow.system.harness.Database;
import io.klaimflow.system.harness.Database.Kind;
import io.klaimflow.system.harness.Result;
import io.klaimflow.system.harness.Slow;
import io.klaimflow.system.harness.SystemTest;
import io.klaimflow.system.harness.Workspace;
import java.sql.SQLException;
import java.util.stream.IntStream;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.ValueSource;

/** An edited program takes over, and old work finishes as it began. */
@SystemTest
class UpgradeTest {
    private static final String SPACES =
            "newloc(jobs : sql). newloc(go : sql). newloc(done : sql). newloc(log : sql).\n";
    private static final String DRAIN = "run app.klaim --drain ";
    private static final String DIVIDE = "in(!n)@jobs. out(n)@log. out(12 / n)@done";

    private final Workspace work;

    UpgradeTest(Workspace work) {
        this.work = work;
    }

    private void edit(String processes) {
        work.write("app.klaim", SPACES + processes);
    }

    private Result run(String processes) {
        edit(processes);
        return work.klaim(DRAIN);
    }

    @ParameterizedTest
    @EnumSource
    void waitersFinishOnTheTextThatTheyStartedWith(Kind kind) {
        work.store(kind);
        String first = "in(!n)@jobs. in(n)@go. out(n, \"old\")@done";
        work.put("jobs", "1");
        assertThat(run(first).succeeds().err()).doesNotContain("edited", "found");
        work.put("jobs", "2");
        assertThat(run("// A comment moves every position.\n" + first)
                        .succeeds()
                        .err())
                .contains("app has been edited", "found 1 instance waiting (1 on an older text)");
        work.put("jobs", "3");
        String longer = "in(!n)@jobs. in(n)@go. out(n)@log. out(n, \"new\")@done";
        run(longer).succeeds();
        assertThat(run(longer).succeeds().err())
                .contains("found 3 instances waiting (2 on an older text)")
                .doesNotContain("edited");

        work.write("app.klaim", "newloc(other : sql). in(!x)@other");
        work.put("jobs", "4");
        work.put("go", "1", "2", "3", "4");
        work.klaim(DRAIN).succeeds();

        assertThat(work.get("done")).containsExactlyInAnyOrder("[1,\"old\"]", "[2,\"old\"]", "[3,\"new\"]");
        assertThat(work.get("log")).containsExactly("[3]");
        assertThat(work.get("jobs")).containsExactly("[4]");
        assertThat(work.get("go")).containsExactly("[4]");
    }

    @ParameterizedTest
    @CsvSource({"SQLITE, POSTGRES", "POSTGRES, SQLITE"})
    @Slow
    void aBatchInFlightFinishesUnderItsOwnPlanAndMayStartToWait(Kind home, Kind away) throws Exception {
        work.store(home);
        work.site("log", away);
        work.site("go", away);
        edit("in(!n)@jobs.\nout(n, \"old\")@log.\nin(n)@go. out(n, \"old\")@done");
        work.put("jobs", "1", "2", "3");
        work.spawn(DRAIN + "--checkpoint tuple --crash-at 3:2").result().exits(Child.KILLED);
        assertThat(work.get("log")).hasSize(1);

        work.put("jobs", "4");
        edit("in(!n)@jobs. in(n)@go. out(n, \"new\")@done");
        assertThat(work.klaim(DRAIN + "--no-fuse --lanes 2").succeeds().err())
                .contains("finishing 1 batch in flight", "3 instances waiting (3 on an older text)");
        work.put("go", "1", "2", "3", "4");
        work.klaim(DRAIN).succeeds();

        assertThat(work.get("log")).containsExactly("[1,\"old\"]", "[2,\"old\"]", "[3,\"old\"]");
        assertThat(work.get("done"))
                .containsExactlyInAnyOrder("[1,\"old\"]", "[2,\"old\"]", "[3,\"old\"]", "[4,\"new\"]");
    }

    @ParameterizedTest
    @EnumSource
    void anEditedProgramTakesOverFromOneThatStillRuns(Kind kind) throws Exception {
        int jobs = 5000;
        Database store = work.store(kind);
        run("in(!n)@jobs. out(n)@log. out(n, 1)@done").succeeds();
        work.put("jobs", IntStream.range(0, jobs).mapToObj(Integer::toString));
        Child old = work.spawn("run app.klaim --no-fuse --batch 2");
        old.runsUntil("it is busy", () -> store.count("done") > 0);

        run("in(!n)@jobs. out(n, 2)@done").succeeds();

        assertThat(old.result().exits(1).err()).contains("another").doesNotContain("Exception");
        int byOld = work.get("log").size();
        assertThat(work.get("done"))
                .isEqualTo(IntStream.range(0, jobs)
                        .mapToObj(n -> "[" + n + "," + (n < byOld ? 1 : 2) + "]")
                        .toList());
    }

    @ParameterizedTest
    @EnumSource
    void anEndlessLoopGoesOnWithItsNewBodyAndNoSecondOneStarts(Kind kind) {
        work.store(kind);
        String loop = "proc Loop(n) { in(_)@go. out(n, %s)@done. Loop(n + 1) } Loop(0)";
        work.put("go", "0");
        run(loop.formatted(1)).succeeds();

        work.put("go", "0", "0", "0");
        assertThat(run(loop.formatted(2)).succeeds().err()).doesNotContain("run-once");

        assertThat(work.get("done")).containsExactly("[0,1]", "[1,1]", "[2,2]", "[3,2]");
        assertThat(work.status().get("waiting").asInt()).isEqualTo(1);
    }

    @ParameterizedTest
    @EnumSource
    void onlyANewRunOnceProcessRunsAndItIsAnnounced(Kind kind) {
        work.store(kind);
        assertThat(run("out(1)@done").succeeds().err()).doesNotContain("run-once");
        assertThat(run("/* again */ out( 1 )@done | Nil").succeeds().err()).doesNotContain("run-once");
        assertThat(run("out(1)@done\n| out(2)@done").succeeds().err())
                .containsOnlyOnce("run-once")
                .contains("the run-once process at line 3 is new");
        assertThat(run("out(2)@done").succeeds().err()).doesNotContain("run-once");
        assertThat(run("out(1)@done").succeeds().err()).doesNotContain("run-once");

        assertThat(work.get("done")).containsExactly("[1]", "[2]");
    }

    @ParameterizedTest
    @EnumSource
    void aTextIsKeptForAsLongAsAnythingPointsToIt(Kind kind) throws Exception {
        Database store = work.store(kind);
        work.put("jobs", "1");
        run("in(!n)@jobs. if readp(!d)@go then out(d)@done else { in(!d)@go. out(n / d)@done }")
                .succeeds();
        editThrice("waiting");
        work.klaim("waiting cancel --all").succeeds();
        editThrice("dead");
        assertThat(texts(store))
                .as("the letter's, the newest, and the one before it")
                .isEqualTo(3);

        work.klaim("dead retry --all").succeeds();
        assertThat(run("Nil // ready").succeeds().err()).contains("1 instance ready to go on (1 on an older text)");
        work.put("go", "4");
        editThrice("finished");

        assertThat(work.get("done")).containsExactly("[0.25]");
        assertThat(texts(store)).as("with that of its history").isEqualTo(3);
        work.klaim("forget 1").succeeds();
        editThrice("forgotten");
        assertThat(texts(store)).isEqualTo(2);
    }

    private void editThrice(String comment) {
        for (int i = 0; i < 3; i++) {
            run("Nil // " + comment + i).succeeds();
        }
    }

    private static long texts(Database store) throws SQLException {
        return store.number("SELECT count(*) FROM klaim_text");
    }

    @ParameterizedTest
    @CsvSource({"SQLITE, POSTGRES", "POSTGRES, SQLITE"})
    void aFixedProgramRedrivesItsVictimsFromTheFailedAction(Kind home, Kind away) {
        work.store(home);
        work.site("done", away);
        work.put("jobs", "0", "4");
        run(DIVIDE).exits(3);
        assertThat(work.klaim("dead retry --all --latest").exits(2).err()).contains("no newer text");

        String fixed = "// Fixed.\nin(!n)@jobs. out(n)@log. out(12 / max([n, 1]))@done. out(n, n)@log";
        assertThat(run(fixed).succeeds().err()).contains("1 instance dead (1 on an older text)");
        work.klaim("dead retry --all").succeeds();
        run(fixed).exits(3);
        work.klaim("dead retry --all --latest").succeeds();
        run(fixed).succeeds();

        assertThat(work.get("done")).containsExactly("[3]", "[12]");
        assertThat(work.get("log")).containsExactly("[0]", "[4]", "[0,0]");
        assertThat(work.status().get("dead").asInt()).isZero();
    }

    @ParameterizedTest
    @CsvSource(delimiterString = "=>", textBlock = """
            Nil                                                       => is gone
            in(!n)@jobs. out(n)@log | Nil                             => is gone
            in(!n)@jobs. out(n)@log. let(d = n + 1). out(12 / d)@done => has no value
            in(!n)@jobs. out(12 / n)@done. out(n)@log                 => would happen twice
            in(!n)@jobs. out(n)@log. atomic { out(12 / n)@done }      => inside an atomic block
            """)
    void aRetryOnTheLatestTextRefusesWhenInDoubtAndKeepsTheLetter(String edited, String reason) {
        work.put("jobs", "0");
        run(DIVIDE).exits(3);
        JsonNode letters = work.klaim("dead list --json").json();
        run(edited).succeeds();

        assertThat(work.klaim("dead retry --all --latest").exits(2).err()).contains(reason);

        assertThat(work.klaim("dead list --json").json()).hasSize(1).isEqualTo(letters);
        assertThat(work.status().get("ready").asInt()).isZero();
    }

    @ParameterizedTest
    @ValueSource(strings = {"go", "named"})
    void aSpaceCannotMoveAwayFromItsWaiters(String place) {
        work.put("jobs", "1");
        run("in(!n)@jobs. let(named = go). in(n)@" + place + ". out(n)@done").succeeds();

        assertThat(work.klaim(DRAIN + "--site go=elsewhere.db").exits(1).err())
                .contains("1 instance", "would never go on", "elsewhere.db");

        work.put("go", "1");
        work.klaim(DRAIN).succeeds();
        assertThat(work.get("done")).containsExactly("[1]");
    }
}
