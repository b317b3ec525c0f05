package io.klaimflow.system.crash;

import static org.assertj.core.api.Assertions.assertThat;

import io.klaimflow.system.harness.Child;
import io.klaimflow.system.harness.Database;
import io.klaimflow.system.harness.FirstField;
import io.klaimflow.system.harness.PostgresProxy;
import io.klaimflow.system.harness.PostgresProxy.Held;
import io.klaimflow.system.harness.Slow;
import io.klaimflow.system.harness.SystemTest;
import io.klaimflow.system.harness.Workspace;
import io.klaimflow.testkit.Postgres;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** A run gets SIGSTOP with a batch in hand, another does its work, and the first gets SIGCONT. */
@SystemTest
class FrozenWorkerTest {
    /** The last request that the worker sends before it freezes. */
    enum Moment {
        BEFORE_IT_TAKES_ITS_ROW_LOCK("BEGIN", 3),
        WITH_ITS_ROW_LOCKED_AND_EFFECTS_WRITTEN("INSERT INTO \\S*space_s1", 3),
        WITH_ITS_ROW_LOCKED_INSIDE_A_STATEMENT("COPY \\S*space_s1", 500);

        final String request;
        final int tuples;

        Moment(String request, int tuples) {
            this.request = request;
            this.tuples = tuples;
        }
    }

    @ParameterizedTest
    @EnumSource
    @Slow
    void aFrozenStageCommitsNothingAndBlocksNobodyForEver(Moment moment, Workspace work) throws Exception {
        try (PostgresProxy proxy = new PostgresProxy(Postgres.shared())) {
            work.store(Database.Kind.POSTGRES);
            freezeAndThaw(work, proxy, work.site("s1", proxy.newDatabase()), moment);
        }
    }

    @Test
    @Slow
    void norDoesAFrozenSourceThatHasClaimedTuples(Workspace work) throws Exception {
        try (PostgresProxy proxy = new PostgresProxy(Postgres.shared())) {
            freezeAndThaw(work, proxy, work.store(proxy.newDatabase()), Moment.WITH_ITS_ROW_LOCKED_AND_EFFECTS_WRITTEN);
        }
    }

    private static void freezeAndThaw(Workspace work, PostgresProxy proxy, Database target, Moment moment)
            throws Exception {
        FirstField.install(work);
        FirstField.putNumbers(work, 0, 1);
        Child frozen = work.spawn(FirstField.RUN);
        frozen.runsUntil("it has started", () -> target.count("s1") == 1);

        CompletableFuture<Held> lastRequest = proxy.hold(moment.request);
        FirstField.putNumbers(work, 1, moment.tuples);
        frozen.runsUntil("it sends " + moment.request, lastRequest::isDone);
        frozen.freeze();
        // The request that begins a transaction also takes the lock, so that one is still on its way.
        boolean hasLock = moment != Moment.BEFORE_IT_TAKES_ITS_ROW_LOCK;
        if (hasLock) {
            lastRequest.get().deliver();
        }
        assertThat(target.sessions("backend_xid IS NOT NULL"))
                .as("transactions with a row lock")
                .isEqualTo(hasLock ? 1 : 0);

        work.klaim(FirstField.DRAIN).succeeds();
        FirstField.assertMovedInOrder(work, moment.tuples);

        if (!hasLock) {
            lastRequest.get().deliver();
        }
        frozen.thaw();
        FirstField.putNumbers(work, moment.tuples, moment.tuples + 1);
        frozen.runsUntil("it has gone on", () -> target.count("s1") > moment.tuples);
        frozen.terminate().succeeds();
        FirstField.assertMovedInOrder(work, moment.tuples + 1);
    }
}
