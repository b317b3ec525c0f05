package io.klaimflow.system.crash;

import static org.assertj.core.api.Assertions.assertThat;

import io.klaimflow.system.harness.Child;
import io.klaimflow.system.harness.Database;
import io.klaimflow.system.harness.Database.Kind;
import io.klaimflow.system.harness.FirstField;
import io.klaimflow.system.harness.Result;
import io.klaimflow.system.harness.Slow;
import io.klaimflow.system.harness.SystemTest;
import io.klaimflow.system.harness.Workspace;
import java.util.List;
import java.util.Random;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicInteger;
import org.junit.jupiter.api.Order;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Whatever happens to the processes that run a program, each tuple is moved once, and in order. */
@SystemTest
@Order(1)
class ProcessFailureTest {
    private static final int MILLION = 1_000_000;
    private static final int KILLS = 20;

    /** Flags, and how many tuples at most a run with them is given to move before it is killed. */
    private record Setting(String flags, int tuples) {}

    private static final List<Setting> SETTINGS = List.of(
            new Setting("", 40_000),
            new Setting("--no-fuse --batch 700", 20_000),
            new Setting("--engine storm", 20_000),
            new Setting("--checkpoint 300", 20_000),
            new Setting("--batch 50 --checkpoint tuple", 200),
            new Setting("--no-fuse", 40_000),
            new Setting("--batch 1", 100));

    @Test
    @Timeout(value = 15, unit = TimeUnit.MINUTES)
    @Slow
    void aMillionTuplesCrossDatabasesThroughTwentyKills(Workspace work) throws Exception {
        work.store(Kind.SQLITE);
        Database target = work.site("s1", Kind.POSTGRES);
        FirstField.install(work);
        FirstField.putNumbers(work, 0, MILLION);
        Random random = new Random(2013);

        long moved = 0;
        for (int kill = 0; kill < KILLS; kill++) {
            Setting setting = SETTINGS.get(kill % SETTINGS.size());
            long goal = newestId(target) + 1 + random.nextInt(setting.tuples());
            Child run = work.spawn(FirstField.DRAIN + setting.flags());
            run.runsUntil("it has made progress", () -> newestId(target) >= goal);
            // Otherwise every kill would come just after a commit of the target.
            Thread.sleep(random.nextInt(30));
            assertThat(run.kill()).isEqualTo(Child.KILLED);

            long before = moved;
            moved = target.count("s1");
            assertThat(moved).as("tuples moved after kill %d", kill + 1).isStrictlyBetween(before, (long) MILLION);
        }
        work.spawn(FirstField.DRAIN).result().succeeds();

        FirstField.assertMovedInOrder(work, MILLION);
    }

    /** Unlike a count, this costs the same however full the table is. */
    private static long newestId(Database target) throws Exception {
        return target.number("SELECT max(id) FROM space_s1");
    }

    @ParameterizedTest
    @CsvSource({"SQLITE, POSTGRES", "POSTGRES, SQLITE"})
    @Slow
    void twoCopiesAtOnceLoseAndRepeatNothing(Kind sourceKind, Kind targetKind, Workspace work) throws Exception {
        work.store(sourceKind);
        Database target = work.site("s1", targetKind);
        FirstField.install(work);
        String run = FirstField.RUN + "--batch 20 --checkpoint 7 --trace";
        List<Child> copies = List.of(work.spawn(run), work.spawn(run));

        AtomicInteger given = new AtomicInteger();
        for (Child copy : copies) {
            copy.runsUntil("it has had its turn", () -> {
                if (target.count("s1") == given.get()) {
                    FirstField.putNumbers(work, given.get(), given.addAndGet(100));
                }
                return copy.err().contains(" done");
            });
        }
        FirstField.putNumbers(work, given.get(), given.addAndGet(5_000));
        copies.get(0).runsUntil("all is moved", () -> target.count("s1") >= given.get());
        for (Child copy : copies) {
            copy.terminate().succeeds();
        }
        work.klaim(FirstField.DRAIN).succeeds();

        FirstField.assertMovedInOrder(work, given.get());
    }

    @ParameterizedTest
    @ValueSource(strings = {"direct", "storm"})
    @Slow
    void sigtermStopsABusyRunCleanly(String engine, Workspace work) throws Exception {
        int tuples = 50_000;
        Database store = work.store(Kind.SQLITE);
        FirstField.install(work);
        FirstField.putNumbers(work, 0, tuples);
        Child run = work.spawn(FirstField.RUN + "--no-fuse --batch 2 --engine " + engine);
        run.runsUntil("it is busy", () -> store.count("s1") > 0);

        Result stopped = run.terminate().succeeds();

        assertThat(stopped.out()).isEmpty();
        assertThat(stopped.err()).doesNotContain("Exception", "org.apache", "SLF4J", "log4j");
        assertThat(run.tempFolder()).isDirectoryNotContaining("glob:**/klaim-storm-*");
        assertThat(store.count("s1")).isLessThan(tuples);
        work.klaim(FirstField.DRAIN).succeeds();
        FirstField.assertMovedInOrder(work, tuples);
    }
}
