package io.klaimflow.system.crash;

import static org.assertj.core.api.Assertions.assertThat;

import io.klaimflow.system.harness.Database;
import io.klaimflow.system.harness.Database.Kind;
import io.klaimflow.system.harness.FirstField;
import io.klaimflow.system.harness.Result;
import io.klaimflow.system.harness.Slow;
import io.klaimflow.system.harness.SystemTest;
import io.klaimflow.system.harness.Workspace;
import java.sql.SQLException;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** A store runs out of room in the middle of a run, and gets more afterwards. */
@SystemTest
class FullDiskTest {
    private static final int TUPLES = 20_000;
    private static final String DRAIN = FirstField.DRAIN + "--batch 100 ";

    /** Filling a real disk takes privileges. With a limit on the size of files, the system fails the same writes. */
    @ParameterizedTest
    @ValueSource(strings = {"", "--no-fuse"})
    @Slow
    void sqliteCannotGrowItsFiles(String flags, Workspace work) throws Exception {
        Database store = work.store(Kind.SQLITE);
        load(work);

        Result stopped = work.spawnWithFileLimit(2 << 20, DRAIN + flags).result();

        assertStopsClearly(stopped, store, "is the disk full?");
        work.klaim(DRAIN + flags).succeeds();
        FirstField.assertMovedInOrder(work, TUPLES);
    }

    /** A trigger raises the error that the server gives when it cannot extend a table. */
    @ParameterizedTest
    @ValueSource(strings = {"direct", "storm"})
    @Slow
    void postgresCannotExtendATable(String engine, Workspace work) throws Exception {
        work.store(Kind.SQLITE);
        Database target = work.site("s1", Kind.POSTGRES);
        load(work);
        target.execute("""
                CREATE FUNCTION fill() RETURNS trigger LANGUAGE plpgsql AS 'BEGIN RAISE disk_full; END';
                CREATE TRIGGER fill BEFORE INSERT ON space_s1 FOR EACH ROW WHEN (NEW.id > 1050) EXECUTE FUNCTION fill()""");

        Result stopped = work.klaim(DRAIN + "--engine " + engine);

        assertStopsClearly(stopped, target, "disk is full");
        target.execute("DROP TRIGGER fill ON space_s1");
        work.klaim(FirstField.DRAIN).succeeds();
        FirstField.assertMovedInOrder(work, TUPLES);
    }

    private static void load(Workspace work) {
        FirstField.install(work);
        FirstField.putNumbers(work, 0, TUPLES);
    }

    private static void assertStopsClearly(Result run, Database full, String cause) throws SQLException {
        assertThat(run.exits(1).err()).contains(full.name(), cause).doesNotContain("Exception", "internal error");
        assertThat(full.count("s1")).isStrictlyBetween(0L, (long) TUPLES);
    }
}
