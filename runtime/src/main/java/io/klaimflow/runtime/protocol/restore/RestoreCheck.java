package io.klaimflow.runtime.protocol.restore;

import io.klaimflow.runtime.protocol.lane.Deployment;
import io.klaimflow.runtime.protocol.lane.Lane;
import io.klaimflow.runtime.site.Endpoints;
import io.klaimflow.runtime.store.Store;
import java.util.List;

/**
 * Stops a run whose stores disagree about the past, and applies remedies. A stage cannot tell a restore from a late or early batch,
 * so it only refuses the batch. This check runs before every start and every replay, and decides.
 */
public record RestoreCheck(String program, List<Store> stores, Endpoints endpoints) {
    /** Checks the lane's stages and topics. */
    public static void require(Lane lane) {
        if (lane.flow().stages().size() > 1) {
            Deployment deployment = lane.deployment();
            RestoreCheck check = new RestoreCheck(
                    deployment.plan().program(), List.copyOf(deployment.stores().values()), deployment.endpoints());
            check.require(new Snapshot(
                    check.reader().generations(),
                    List.of(),
                    SnapshotReader.lane(lane).stream().toList(),
                    SnapshotReader.marks(lane)));
        }
    }

    /** Runs the checks that need no lane: generations, progress rows against their sources, and recorded gaps. */
    public void requireStores(List<Snapshot.FormerDefault> formerDefaults) {
        require(new Snapshot(
                reader().generations(), reader().rows(), List.of(), List.of(), reader().records(), formerDefaults));
    }

    public void requireNoRecordedGap() {
        require(new Snapshot(List.of(), List.of(), List.of(), List.of(), reader().records(), List.of()));
    }

    private void require(Snapshot snapshot) {
        List<Finding> findings = Diagnosis.of(snapshot);
        Diagnosis.blame(findings).ifPresent(gap -> {
            throw gap.stop();
        });
        findings.forEach(this::repair);
    }

    public SnapshotReader reader() {
        return new SnapshotReader(program, stores);
    }

    public void repair(Finding finding) {
        finding.remedies().forEach(this::apply);
    }

    private void apply(Finding.Remedy remedy) {
        if (remedy instanceof Finding.DropProgress drop) {
            store(drop.store())
                    .execute(transaction -> transaction.ledger().dropProgress(drop.stream(), Long.MAX_VALUE));
        } else if (remedy instanceof Finding.CreateProgress create) {
            store(create.store()).execute(transaction -> {
                transaction
                        .ledger()
                        .dropProgress(create.row().stream(), create.row().epoch());
                transaction.ledger().createProgress(create.row());
            });
        } else if (remedy instanceof Finding.ResetProgress reset) {
            store(reset.store()).execute(transaction -> {
                transaction.ledger().createProgress(reset.row());
                transaction.ledger().update(reset.row());
                transaction.ledger().prune(reset.row().stream(), reset.row().stage(), Long.MAX_VALUE);
            });
        } else if (remedy instanceof Finding.RaiseGeneration raise) {
            Store store = store(raise.store());
            store.execute(
                    transaction -> transaction.catalog().raiseGeneration(program, store.id(), raise.generation()));
        } else if (remedy instanceof Finding.RecordAccepted record) {
            store(record.store()).execute(transaction -> transaction.catalog().setGap(program, record.cause(), true));
        } else if (remedy instanceof Finding.ForgetMark forget) {
            endpoints.topic(forget.topic()).forget(forget.writer());
        }
    }

    private Store store(String address) {
        return stores.stream()
                .filter(store -> store.address().equals(address))
                .findFirst()
                .orElseThrow();
    }
}
