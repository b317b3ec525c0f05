package io.klaimflow.sql;

import static org.assertj.core.api.Assertions.assertThat;

import io.klaimflow.runtime.store.Catalog;
import io.klaimflow.runtime.store.Ledger;
import io.klaimflow.runtime.store.Transaction;
import java.nio.file.Path;
import java.util.List;
import java.util.Set;
import java.util.UUID;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedClass;
import org.junit.jupiter.params.provider.EnumSource;

/** Streams, progress, journals and the catalog. */
@ParameterizedClass
@EnumSource(Database.Kind.class)
class LedgerContractTest extends StoreFixture {
    LedgerContractTest(Database.Kind kind, @TempDir Path directory) {
        super(kind, directory);
    }

    private static Ledger.Stream stream(String id, int lane) {
        return new Ledger.Stream(id, "p", "flow", lane, "plan", 1, Ledger.Phase.PREPARING, 0, 0, 0, 0, 0);
    }

    private static Ledger.Progress progress(String stage, long epoch) {
        return new Ledger.Progress("s", stage, "p", "origin", epoch, 0, 0, 0, 0, 0, 0);
    }

    @Test
    void rowsComeBackAsTheyWereWritten() {
        Ledger.Stream stream = stream("s", 0)
                .heldBy("other", 2, Ledger.Phase.OPEN)
                .next(Long.MIN_VALUE, 4)
                .retiredAt(5, Long.MAX_VALUE);
        Ledger.Progress progress = progress("a", 1).at(2, -3, 4, 5, 6).sending(-7);
        change(tx -> {
            tx.ledger().createStream(stream("s", 0));
            tx.ledger().createStream(stream("t", 1));
            tx.ledger().update(stream);
            tx.ledger().createProgress(progress("a", 1));
            tx.ledger().createProgress(progress("b", 1));
            tx.ledger().update(progress);
        });

        assertThat(read((Transaction tx) -> tx.ledger().streams())).containsExactly(stream, stream("t", 1));
        assertThat(read((Transaction tx) -> tx.ledger().stream("s"))).contains(stream);
        assertThat(read((Transaction tx) -> tx.ledger().stream("none"))).isEmpty();
        assertThat(read((Transaction tx) -> tx.ledger().progress())).containsExactly(progress, progress("b", 1));
        assertThat(write((Transaction tx) -> tx.ledger().createProgress(progress("a", 9))))
                .isEqualTo(progress);
    }

    @Test
    void workersThatRaceMakeOneStreamAndNumberEachBatchOnce() throws Exception {
        List<Ledger.Stream> made = together(
                4,
                () -> write(
                        tx -> tx.ledger().createStream(stream(UUID.randomUUID().toString(), 0))));
        assertThat(Set.copyOf(made)).hasSize(1);

        List<Long> txids = together(
                4,
                () -> write(tx -> {
                    Ledger.Stream next =
                            tx.ledger().stream(made.get(0).id()).orElseThrow().next(0, 1);
                    tx.ledger().update(next);
                    return next.txid();
                }));
        assertThat(txids).containsExactlyInAnyOrder(1L, 2L, 3L, 4L);
    }

    @Test
    void aProgressRowFencesOutEveryOtherCopyOfABatch() throws Exception {
        change(tx -> tx.ledger().createProgress(progress("a", 1)));

        together(4, () -> {
            for (int batch = 0; batch < 10; batch++) {
                int txid = batch;
                change(tx -> {
                    Ledger.Progress seen = tx.ledger().progress("s", "a").orElseThrow();
                    if (seen.txid() == txid) {
                        tx.spaces().add(MAIN, tuples("[" + txid + "]"));
                        tx.ledger().update(seen.at(txid + 1, 0, 1, 1, 0));
                    }
                });
            }
            return true;
        });

        assertThat(contents(MAIN)).isEqualTo(tuples(10, i -> "[" + i + "]"));
    }

    @Test
    void aJournalKeepsBytesByPartUntilItIsPrunedOrItsEpochDropped() {
        byte[] payload = {0, -1, '\\', '\n'};
        change(tx -> {
            tx.ledger().createProgress(progress("old", 1));
            tx.ledger().createProgress(progress("new", 2));
            tx.ledger().journal(new Ledger.Entry("s", "old", 2, 0, 4, 5, payload));
            tx.ledger().journal(new Ledger.Entry("s", "new", 1, 0, 6, 0, payload));
            tx.ledger().journal(new Ledger.Entry("s", "new", 2, 10, 7, 6, new byte[0]));
            tx.ledger().journal(new Ledger.Entry("s", "new", 2, 9, 7, 6, payload));
        });

        change(tx -> tx.ledger().prune("s", "new", 1));
        assertThat(read((Transaction tx) -> tx.ledger().previousToken("s", "new", 1)))
                .isEmpty();
        assertThat(read((Transaction tx) -> tx.ledger().previousToken("s", "old", 2)))
                .hasValue(5);

        change(tx -> tx.ledger().dropProgress("s", 2));
        assertThat(read((Transaction tx) -> tx.ledger().progress())).containsExactly(progress("new", 2));
        assertThat(read((Transaction tx) -> tx.ledger().journal("s", "old", 2))).isEmpty();
        assertThat(read((Transaction tx) -> tx.ledger().journal("s", "new", 2)))
                .extracting(Ledger.Entry::payload)
                .containsExactly(payload, new byte[0]);
    }

    @Test
    void theCatalogKeepsEachProgramsTextsAndPlans() {
        String text = "// \0 ' é😀\r\n";
        Catalog.SavedPlan replaced = new Catalog.SavedPlan("p", "1", "{\"again\":true}");
        Catalog.SavedPlan others = new Catalog.SavedPlan("q", "2", "{}");
        change(tx -> {
            tx.catalog().saveText("p", "t", text);
            tx.catalog().saveText("p", "t", "ignored");
            tx.catalog().saveText("p", "u", "dropped");
            tx.catalog().savePlan(new Catalog.SavedPlan("p", "1", "{}"));
            tx.catalog().savePlan(new Catalog.SavedPlan("p", "2", "{}"));
            tx.catalog().savePlan(others);
            tx.catalog().savePlan(replaced);
            tx.catalog().keepOnly("p", Set.of("1"), Set.of("t"));
        });

        assertThat(read((Transaction tx) -> tx.catalog().text("p", "t"))).contains(text);
        assertThat(read((Transaction tx) -> tx.catalog().text("p", "u"))).isEmpty();
        assertThat(read((Transaction tx) -> tx.catalog().plans())).containsExactly(replaced, others);
    }

    @Test
    void aProcessIsStartedOnce() throws Exception {
        assertThat(together(4, () -> write(tx -> tx.catalog().markStarted("p", "once"))))
                .containsOnlyOnce(true);
        assertThat(read((Transaction tx) -> tx.catalog().started("p"))).containsExactly("once");
        assertThat(read((Transaction tx) -> tx.catalog().started("q"))).isEmpty();
    }
}
