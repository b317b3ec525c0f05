package io.klaimflow.system.blocks;

import static org.assertj.core.api.Assertions.assertThat;

import io.klaimflow.system.harness.Database.Kind;
import io.klaimflow.system.harness.Result;
import io.klaimflow.system.harness.SystemTest;
import io.klaimflow.system.harness.Workspace;
import java.sql.SQLException;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Dead letters, edits and commands in the middle of a join, a cancellation or a loop. */
@SystemTest
class OperatingBlocksTest {
    private final Workspace work;

    OperatingBlocksTest(Workspace work) {
        this.work = work;
    }

    private Result run(String process) {
        work.write("p.klaim", "newloc(jobs : sql). newloc(a : sql). newloc(b : sql). newloc(log : sql).\n" + process);
        return work.klaim("run p.klaim --drain");
    }

    @ParameterizedTest
    @EnumSource(Kind.class)
    void aDroppedChildMakesADeadLetterOfItsParentWhichKeepsTheKey(Kind kind) {
        work.site("a", kind);
        String process = "in(!k, !n)@jobs by(k). { out(n)@a | out(1 / n)@a }. out(n)@log";
        work.put("jobs", "[1, 0]", "[1, 2]");
        run(process).exits(3);
        work.klaim("dead drop --all").succeeds();
        run(process).exits(3);
        assertThat(work.klaim("dead list").out()).contains("a dead letter of this block was dropped");
        assertThat(work.get("log")).isEmpty();

        work.klaim("dead retry --all").succeeds();
        run(process).succeeds();

        assertThat(work.get("log")).containsExactly("[0]", "[2]");
        work.assertNoWorkIsStored();
    }

    @Test
    void aCancellationWaitsForTheDeadLetterOfAnUndoWhichIsRetriedOnTheNewText() {
        String process = """
                in(!id)@jobs.
                try { try { sleep(1d) } catch(e) { out(%s)@log }. out("skipped")@log } until in(id)@a
                catch(e) { out("%s")@log }""";
        work.put("a", "0");
        work.put("jobs", "0");
        run(process.formatted("1 / id", "old")).exits(3);
        assertThat(work.get("log")).isEmpty();
        run(process.formatted("id", "new")).succeeds();

        work.klaim("dead retry --all --latest").succeeds();
        run(process.formatted("id", "new")).succeeds();

        assertThat(work.get("log")).containsExactly("[0]", "[\"old\"]");
        work.assertNoWorkIsStored();
    }

    @Test
    void theCatchOfACancellationIsNotLostWithTheLetterOfAnUndo() {
        String process =
                "in(!id)@jobs. try { try { sleep(1d) } catch(e) { fail(1) } } until in(id)@a catch(e) { out(e.tuple)@log }";
        work.put("a", "0");
        work.put("jobs", "0");
        run(process).exits(3);
        work.klaim("dead drop --all").succeeds();
        run(process).exits(3);

        work.klaim("dead retry --all").succeeds();
        run(process).succeeds();

        assertThat(work.get("log")).containsExactly("[[0]]");
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "{ out(id)@a | out(id)@a }",
                "{ each(i = [1, 2]). out(id)@a }",
                "{ Put(id) }",
                "try { out(id)@a } within 1d catch(e) { out(0)@log }"
            })
    void aBlockThatVisitsAnotherDatabaseTakesManyTuplesToABatch(String block) throws SQLException {
        work.site("a", Kind.SQLITE);
        work.put("jobs", IntStream.rangeClosed(1, 100).mapToObj(Integer::toString));

        run("proc Put(id) { out(id)@a }\nin(!id)@jobs. " + block + ". out(id)@log")
                .succeeds();

        assertThat(work.get("log"))
                .isEqualTo(IntStream.rangeClosed(1, 100)
                        .mapToObj(id -> "[" + id + "]")
                        .toList());
        assertThat(work.defaultFile().number("SELECT sum(txid) FROM klaim_stream"))
                .isLessThan(10);
    }

    @Test
    void aLetterDoesNotMoveIntoABlockThatNobodyWaitsFor() {
        work.put("jobs", "0");
        run("proc P() { Nil }\nin(!n)@jobs. out(1 / n)@log. P()").exits(3);
        run("proc P() { Nil }\nin(!n)@jobs. { out(n)@log. P() }. out(n)@b").succeeds();

        assertThat(work.klaim("dead retry --all --latest").err()).contains("the blocks or loops around");
    }

    @Test
    void aLetterDoesNotMoveIntoALoopOverOtherTuples() {
        work.put("a", "0", "1");
        work.put("jobs", "1");
        run("in(!n)@jobs. for(!x)@a { out(1 / x)@log }").exits(3);
        run("in(!n)@jobs. for(!x)@b { out(x)@log }").succeeds();

        assertThat(work.klaim("dead retry --all --latest").err()).contains("the blocks or loops around");
    }

    @Test
    void droppingALetterInALoopLeavesNoSnapshot() {
        String process = "in(!n)@jobs. for(!x)@a { out(1 / n)@log }";
        work.site("a", Kind.SQLITE);
        work.put("a", "1", "2");
        work.put("jobs", "0");
        run(process).exits(3);

        work.klaim("dead drop --all").succeeds();
        run(process).succeeds();

        work.assertNoWorkIsStored();
    }

    @Test
    void oldSelectsAndDeadlinesGoOnAfterAnEdit() {
        work.put("jobs", "1", "2");
        run("""
                in(!id)@jobs.
                try { select { in(id)@a. out(id, "a")@log } or { sleep(3d) } or { read(id, !x:int)@a } }
                until in(id)@b catch(e) { out(id, e.kind)@log }""").succeeds();
        assertThat(work.klaim("waiting").out())
                .contains("2 waiting at select in(id)@a or sleep(3d) or read(id, !x:int)@a", "(2)@a or (2, !x:int)@a");
        assertThat(work.klaim("waiting --json")
                        .json()
                        .get(0)
                        .required("awaited")
                        .toString())
                .isEqualTo("[{\"space\":\"a\",\"template\":\"(1)\"},{\"space\":\"a\",\"template\":\"(1, !x:int)\"}]");
        work.put("a", "1");
        work.put("b", "2");

        run("in(!id)@jobs. Nil").succeeds();

        assertThat(work.get("log")).containsExactlyInAnyOrder("[1,\"a\"]", "[2,\"cancelled\"]");
        work.assertNoWorkIsStored();
    }

    @Test
    void aSelectOverTwoDatabasesIsRefused() {
        work.site("b", Kind.SQLITE);

        assertThat(run("in(!id)@jobs. select { in(id)@a } or { in(id)@b }")
                        .exits(2)
                        .err())
                .contains("line 2: a select waits in one database, but a and b are in different ones");
    }

    @Test
    void aTupleBehindACrowdThatDoesNotWantItIsFound() {
        String process = "in(!least)@jobs. in(!n)@a where(n >= least). out(least, n)@log";
        work.put("jobs", IntStream.range(0, 10_500).mapToObj(i -> i == 10_400 ? "5" : "100"));
        work.put("a", "1");
        run(process).succeeds();
        work.put("a", "6");
        run(process).succeeds();
        work.put("jobs", "0");

        run(process).succeeds();

        assertThat(work.get("log")).containsExactly("[5,6]", "[0,1]");
    }

    @Test
    void removeLeavesNoJoinWatcherOrSnapshot() throws SQLException {
        work.put("a", "1", "2");
        work.put("jobs", "1");
        run("in(!id)@jobs. try { for(!x)@a { in(x)@log | sleep(1d) } } until in(id)@b catch(e) { Nil }")
                .succeeds();
        assertThat(work.defaultFile().number("SELECT count(*) FROM klaim_join")).isEqualTo(2);

        work.klaim("remove p --force").succeeds();

        work.assertNoWorkIsStored();
    }
}
