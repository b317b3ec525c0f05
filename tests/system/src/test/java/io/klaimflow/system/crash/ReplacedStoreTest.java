package io.klaimflow.system.crash;

import static org.assertj.core.api.Assertions.assertThat;

import io.klaimflow.system.harness.Database;
import io.klaimflow.system.harness.Database.Kind;
import io.klaimflow.system.harness.FirstField;
import io.klaimflow.system.harness.Result;
import io.klaimflow.system.harness.SystemTest;
import io.klaimflow.system.harness.Workspace;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedClass;
import org.junit.jupiter.params.provider.EnumSource;

/** One of a program's two stores is deleted, or put back from a backup, and the other is not. */
@SystemTest
@ParameterizedClass
@EnumSource(Kind.class)
class ReplacedStoreTest {
    private final Workspace work;
    private final Database source;
    private final Database target;

    ReplacedStoreTest(Kind kind, Workspace work) {
        this.work = work;
        source = work.store(kind);
        target = work.site("s1", kind);
        FirstField.write(work);
        move(1).succeeds();
    }

    private Result move(int number) {
        FirstField.putNumbers(work, number, number + 1);
        return work.klaim(FirstField.DRAIN);
    }

    @Test
    void theTuplesOfANewSourceAreNotTakenForDone() throws Exception {
        source.wipe();

        move(2).succeeds();

        assertThat(work.get("s1")).containsExactly("[1]", "[2]");
    }

    @Test
    void aRestoredSourceStopsTheRunUntilTheGapIsAccepted() throws Exception {
        Database.Backup backup = source.backUp();
        move(2).succeeds();
        move(3).succeeds();
        backup.restore();

        assertStopsUntilGapIsAccepted(source);

        assertThat(work.get("s1")).containsExactly("[1]", "[2]", "[3]", "[4]", "[5]");
    }

    @Test
    void aRestoredSourceThatReachesTheTargetsTxidAgainIsStillNoticed() throws Exception {
        Database.Backup backup = source.backUp();
        move(2).succeeds();
        backup.restore();

        assertStopsUntilGapIsAccepted(source);

        assertThat(work.get("s1")).containsExactly("[1]", "[2]", "[4]", "[5]");
    }

    @Test
    void aRestoredTargetStopsTheRunUntilTheGapIsAccepted() throws Exception {
        Database.Backup backup = target.backUp();
        move(2).succeeds();
        backup.restore();

        assertStopsUntilGapIsAccepted(target);

        assertThat(work.get("s1")).containsExactly("[1]", "[4]", "[5]");
    }

    @Test
    void aNewTargetStopsTheRunUntilTheGapIsAccepted() throws Exception {
        target.wipe();

        assertStopsUntilGapIsAccepted(target);

        assertThat(work.get("s1")).containsExactly("[4]", "[5]");
    }

    /** Gives the program 4 while it is stuck, and 5 after. */
    private void assertStopsUntilGapIsAccepted(Database replaced) {
        assertThat(move(4).exits(1).err()).contains(replaced.name(), "accept-gap");
        work.klaim(FirstField.DRAIN).exits(1);
        assertThat(work.get("main")).containsExactly("[4,\"y\"]");

        work.klaim("accept-gap " + FirstField.FILE).succeeds();
        move(5).succeeds();
    }
}
