package io.klaimflow.system.production;

import static org.assertj.core.api.Assertions.assertThat;

import io.klaimflow.system.harness.Child;
import io.klaimflow.system.harness.Database;
import io.klaimflow.system.harness.Database.Kind;
import io.klaimflow.system.harness.FirstField;
import io.klaimflow.system.harness.Slow;
import io.klaimflow.system.harness.SystemTest;
import io.klaimflow.system.harness.Workspace;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Starts that a supervisor, a rename or a repeated command makes, which must undo and repeat nothing. */
@SystemTest
class DeployTest {
    private static final String SHOP = """
            newloc(orders : sql). newloc(payments : sql). newloc(stock : sql). newloc(shipped : sql).
            out("tea", 100)@stock | in(!id)@orders. in(id)@payments. out(id)@shipped
            """;

    private final Workspace work;

    DeployTest(Workspace work) {
        this.work = work;
    }

    private void version(int number) {
        work.write("v" + number + ".klaim", "newloc(a : sql). newloc(b : sql). in(!n)@a. out(n, " + number + ")@b");
    }

    private void move(Child run, Database store, int number) throws Exception {
        long before = store.count("b");
        work.put("a", "[" + number + "]");
        run.runsUntil("it has moved the tuple", () -> store.count("b") > before);
    }

    @ParameterizedTest
    @EnumSource
    @Slow
    void anEarlierTextIsRefusedWhileALaterOneRunsUnlessItRollsBack(Kind kind) throws Exception {
        Database store = work.store(kind);
        version(1);
        work.klaim("run v1.klaim --name p --drain").succeeds();
        version(2);
        Child second = work.spawn("run v2.klaim --name p");
        second.runsUntil("it has taken over", () -> second.err().contains("edited"));
        move(second, store, 1);

        work.write("more.jsonl", "[9]");
        assertThat(work.klaim("run v1.klaim --name p --drain --load a=more.jsonl")
                        .exits(2)
                        .err())
                .contains("a later text of p is running", "--rollback");
        move(second, store, 2);

        Child first = work.spawn("run v1.klaim --name p --rollback");
        assertThat(second.result().exits(1).err()).contains("has taken over");
        move(first, store, 3);
        work.klaim("run v2.klaim --name p --drain").exits(2);

        first.terminate().succeeds();
        work.put("a", "[4]");
        work.klaim("run v2.klaim --name p --drain").succeeds();
        assertThat(work.get("b")).containsExactly("[1,2]", "[2,2]", "[3,1]", "[4,2]");
    }

    @ParameterizedTest
    @ValueSource(strings = {"run v1.klaim --name p", "remove p"})
    @Slow
    void aCopyThatAnOutageHasSilencedIsNotTakenForGone(String command) throws Exception {
        Database store = work.store(Kind.POSTGRES);
        version(1);
        work.klaim("run v1.klaim --name p --drain").succeeds();
        version(2);
        Child second = work.spawn("run v2.klaim --name p");
        second.runsUntil("it has taken over", () -> second.err().contains("edited"));
        second.freezeOutsideTransactions(store);
        store.ageHeartbeats();

        Child other = work.spawn(command);
        other.runsUntil("it waits", () -> other.err().contains("waiting a moment"));
        second.thaw();

        assertThat(other.result().exits(2).err()).contains("is running");
        move(second, store, 1);
    }

    @Test
    @Slow
    void anEarlierTextRunsOnceALaterOneHasDied() throws Exception {
        version(1);
        work.klaim("run v1.klaim --name p --drain").succeeds();
        version(2);
        Child second = work.spawn("run v2.klaim --name p");
        second.runsUntil("it has taken over", () -> second.err().contains("edited"));
        second.kill();
        work.defaultFile().ageHeartbeats();
        work.put("a", "[1]");

        assertThat(work.klaim("run v1.klaim --name p --drain").succeeds().err())
                .contains("goes back to an earlier text");

        assertThat(work.get("b")).containsExactly("[1,1]");
    }

    @ParameterizedTest
    @EnumSource
    void aRenamedFileIsRefusedUntilItIsSaidWhichProgramItIs(Kind kind) {
        work.store(kind);
        work.put("orders", "[1]");
        work.klaim("run --drain " + work.write("shop.klaim", SHOP)).succeeds();
        work.put("payments", "[1]");
        work.write("store.klaim", "// Renamed, and edited.\n" + SHOP + "| in(!id, _)@orders. Nil");

        assertThat(work.klaim("run store.klaim --drain").exits(2).err()).contains("--name shop", "--new");

        work.klaim("run store.klaim --drain --name shop").succeeds();
        assertThat(work.get("shipped")).containsExactly("[1]");
        assertThat(work.get("stock")).hasSize(1);
        work.klaim("run store.klaim --drain --new").succeeds();
        work.klaim("run store.klaim --drain").succeeds();
        assertThat(work.get("stock")).hasSize(2);
    }

    @Test
    void aRenameIsRefusedForWaitingInstancesAloneAndNotWhenNothingIsAtStake() {
        String text = SHOP.replace("out(\"tea\", 100)@stock | ", "");
        work.klaim("run --drain " + work.write("one.klaim", text)).succeeds();
        work.put("orders", "[1]");
        work.klaim("run --drain " + work.write("two.klaim", text)).succeeds();

        assertThat(work.klaim("run --drain " + work.write("three.klaim", text))
                        .exits(2)
                        .err())
                .contains("under the name two, whose instances would be left behind");
    }

    @ParameterizedTest
    @EnumSource
    void aReplacedDefaultStoreStopsTheRunUntilTheGapIsAccepted(Kind kind) throws Exception {
        Database home = work.store(kind);
        work.site("stock", kind);
        work.klaim("run --drain " + work.write("shop.klaim", SHOP)).succeeds();
        home.wipe();

        for (int start = 0; start < 2; start++) {
            assertThat(work.klaim("run shop.klaim --drain").exits(1).err()).contains(home.name(), "accept-gap");
        }
        assertThat(work.get("stock")).hasSize(1);

        assertThat(work.klaim("accept-gap shop.klaim").succeeds().err()).contains("run-once processes run again");
        work.klaim("run shop.klaim --drain").succeeds();
        work.klaim("run shop.klaim --drain").succeeds();
        assertThat(work.get("stock")).hasSize(2);
    }

    @ParameterizedTest
    @EnumSource
    void theSameLoadCountsOnceUntilADrainHasEnded(Kind kind) throws Exception {
        work.store(kind);
        FirstField.write(work);
        String command = FirstField.DRAIN + "--batch 1 --load main=" + work.write("in.jsonl", "[0,1]\n[1,1]\n[2,1]");
        work.spawn(command + " --crash-at 4:2").result().exits(Child.KILLED);

        assertThat(work.klaim(command).succeeds().err())
                .contains("Skipped a --load of main")
                .doesNotContain("Loaded");
        FirstField.assertMovedInOrder(work, 3);

        assertThat(work.klaim(command).succeeds().err()).contains("Loaded 3 tuples");
        work.klaim("put main in.jsonl").succeeds();
        work.klaim("put main in.jsonl").succeeds();
        assertThat(work.get("s1")).hasSize(6);
        assertThat(work.get("main")).hasSize(6);
    }

    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void aFileThatGoesUnderARunStopsItBeforeABatchIsRetired(boolean replaced) throws Exception {
        Database source = work.store(Kind.SQLITE);
        Database target = work.site("s1", Kind.SQLITE);
        FirstField.install(work);
        Path file = Path.of(target.url());
        Path copy = Files.copy(file, work.folder().resolve("copy"));
        Child run = work.spawn(FirstField.RUN);
        FirstField.putNumbers(work, 0, 1);
        run.runsUntil("it has retired a batch", () -> source.number("SELECT max(retired) FROM klaim_stream") == 1);

        if (replaced) {
            Files.move(copy, file, StandardCopyOption.REPLACE_EXISTING);
        } else {
            Files.delete(file);
        }
        source.execute("INSERT INTO space_main (tuple) VALUES ('[1, 1]')");

        assertThat(run.result().exits(1).err()).contains(target.name(), "deleted or replaced");
        assertThat(source.number("SELECT max(retired) FROM klaim_stream")).isOne();
    }

    /** Leaves a batch of five in flight, of which the target has two. */
    private void crashInABatch() throws InterruptedException {
        FirstField.putNumbers(work, 1, 6);
        work.spawn(FirstField.DRAIN + "--checkpoint tuple --crash-at 4:3")
                .result()
                .exits(Child.KILLED);
    }

    @ParameterizedTest
    @ValueSource(strings = {"--checkpoint tuple", "--no-fuse"})
    void aBatchThatAStageRefusesForNoKnownReasonStopsTheRunWithItsRow(String flags) throws Exception {
        Database target = work.site("s1", Kind.SQLITE);
        FirstField.install(work);
        crashInABatch();
        target.execute("UPDATE klaim_progress SET total = 7 WHERE total = 5");

        assertThat(work.klaim(FirstField.DRAIN + flags).exits(1).err()).contains("refuses batch 1", "2 of 7 tuples");
    }

    @Test
    void oneAcceptGapAlsoMendsABatchInAStoreThatOnlyTheOldPlanNames() throws Exception {
        Database source = work.site("main", Kind.SQLITE);
        Database target = work.site("s1", Kind.SQLITE);
        FirstField.write(work);
        work.klaim(FirstField.DRAIN + "--checkpoint tuple").succeeds();
        Database.Backup empty = target.backUp();
        FirstField.putNumbers(work, 0, 1);
        work.klaim(FirstField.DRAIN + "--checkpoint tuple").succeeds();
        crashInABatch();
        empty.restore();
        work.write(FirstField.FILE, "newloc(other : sql). newloc(s1 : sql). in(!x)@other. out(x)@s1");
        work.forgetSite(source);
        work.klaim(FirstField.DRAIN).exits(1);

        assertThat(work.klaim("accept-gap " + FirstField.FILE).succeeds().err()).contains("sends 5 tuples again");

        work.klaim(FirstField.DRAIN).succeeds();
        assertThat(work.get("s1")).containsExactly("[1]", "[2]", "[3]", "[4]", "[5]");
    }
}
