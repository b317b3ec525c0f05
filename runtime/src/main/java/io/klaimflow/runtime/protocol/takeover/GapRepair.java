package io.klaimflow.runtime.protocol.takeover;

import io.klaimflow.runtime.error.Gap;
import io.klaimflow.runtime.error.RunFailure;
import io.klaimflow.runtime.instance.BatchPayload;
import io.klaimflow.runtime.model.InstanceCount;
import io.klaimflow.runtime.plan.Plan;
import io.klaimflow.runtime.plan.PlanJson;
import io.klaimflow.runtime.program.ProgramTexts;
import io.klaimflow.runtime.protocol.lane.Lane;
import io.klaimflow.runtime.protocol.restore.Diagnosis;
import io.klaimflow.runtime.protocol.restore.Finding;
import io.klaimflow.runtime.protocol.restore.RestoreCheck;
import io.klaimflow.runtime.protocol.restore.Snapshot;
import io.klaimflow.runtime.protocol.restore.SnapshotReader;
import io.klaimflow.runtime.protocol.restore.WrittenMarks;
import io.klaimflow.runtime.site.Sites;
import io.klaimflow.runtime.site.Topic;
import io.klaimflow.runtime.store.Catalog;
import io.klaimflow.runtime.store.Ledger;
import io.klaimflow.runtime.store.Store;
import java.util.ArrayList;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.stream.LongStream;

/** {@code klaim accept-gap}: makes stores agree again after one was restored, replaced or lost. */
public final class GapRepair {
    /** Each round ends one kind of finding, so more than these can only come of a run that is at work meanwhile. */
    private static final int MAX_ROUNDS = 4 * Finding.Kind.values().length;

    private final String program;
    private final Sites sites;
    private final StoredProgram stored;
    private final Set<String> consequences = new LinkedHashSet<>();

    private GapRepair(String program, Sites sites) {
        this.program = program;
        this.sites = sites;
        this.stored = new StoredProgram(program, sites);
    }

    /** Says what may be lost or repeated; that is nothing if there was no gap. */
    public static List<String> accept(String program, Sites sites) {
        sites.names().forEach(site -> sites.open(site, true));
        GapRepair repair = new GapRepair(program, sites);
        repair.openStores();
        repair.applyRemedies();
        boolean storesHaveGap = !repair.consequences.isEmpty();
        repair.lanesInForce().forEach(repair::skipLostRecords);
        repair.giveUpLostMarks();
        if (!repair.consequences.isEmpty()) {
            repair.countTuplesInFlight();
        }
        if (storesHaveGap) {
            repair.freeKeys();
        }
        return List.copyOf(repair.consequences);
    }

    /** The ticket makes a takeover that is under way read the stores again. A restored default store needs several, to catch up. */
    private void openStores() {
        while (true) {
            try {
                stored.openAll(
                        new Ticket(program, sites.open(Sites.DEFAULT, true), 0, Admission.OPEN),
                        this::replaceLostStores);
                return;
            } catch (Ticket.Superseded superseded) {
                // The next ticket is above the stamp that was found.
            }
        }
    }

    private void applyRemedies() {
        RestoreCheck check = stored.restoreCheck();
        for (int round = 0; round < MAX_ROUNDS; round++) {
            List<Finding> findings = Diagnosis.of(snapshot(check.reader()));
            if (findings.isEmpty()) {
                return;
            }
            findings.stream()
                    .filter(finding -> finding.kind() == findings.get(0).kind())
                    .forEach(finding -> {
                        Optional.ofNullable(finding.gap()).map(Gap::describe).ifPresent(consequences::add);
                        check.repair(finding);
                    });
        }
        throw new RunFailure("the stores changed meanwhile; stop every run of " + program + " and try again");
    }

    private Snapshot snapshot(SnapshotReader reader) {
        List<Snapshot.MarkState> marks = new ArrayList<>();
        List<StoredProgram.StreamAt> streams = stored.streams();
        // A restored source may have forgotten the plan under which a mark was made, and will come to that plan again.
        stored.plans().forEach((id, plan) -> streams.stream()
                .map(StoredProgram.StreamAt::stream)
                .filter(stream -> publishes(plan, stream))
                .forEach(stream -> marks.addAll(
                        SnapshotReader.marks(stored.deployment(id, plan).lane(stream)))));
        return new Snapshot(
                reader.generations(),
                reader.rows(),
                lanesInForce().stream()
                        .flatMap(lane -> SnapshotReader.lane(lane).stream())
                        .toList(),
                marks,
                reader.records(),
                stored.formerDefaults());
    }

    /** A stream whose plan is gone and that has nothing in flight is left to the next takeover, which closes it. */
    private List<Lane> lanesInForce() {
        Map<String, Plan> plans = stored.plans();
        return stored.streams().stream()
                .map(StoredProgram.StreamAt::stream)
                .filter(stream -> stream.phase() == Ledger.Phase.OPEN || stream.phase() == Ledger.Phase.CLOSING)
                .filter(stream -> plans.containsKey(stream.plan()) || stream.txid() > stream.retired())
                .map(stream -> stored.lane(stream, plans))
                .toList();
    }

    /** Points the plan at where a lost store's localities live now, so that its batches in flight can end there. */
    private void replaceLostStores(String id, Plan plan) {
        SortedMap<String, Plan.Site> found = new TreeMap<>(plan.sites());
        plan.sites().forEach((name, site) -> {
            try {
                stored.store(plan, name);
            } catch (StoredProgram.OutOfReach gone) {
                List<String> localities = plan.placement().keySet().stream()
                        .filter(locality -> name.equals(plan.placement().get(locality)))
                        .toList();
                Store heir = sites.open(localities.isEmpty() ? Sites.DEFAULT : sites.siteOf(localities.get(0)), true);
                found.put(name, new Plan.Site(heir.address(), heir.id()));
                consequences.add(site.address() + ": its tuples, instances and batches in flight are given up; "
                        + heir.address() + " takes its place");
            }
        });
        if (!found.equals(plan.sites())) {
            String json = PlanJson.write(new Plan(
                    program, plan.texts(), found, plan.placement(), plan.tables(), plan.lanes(), plan.flows()));
            ProgramTexts texts = stored.texts(plan.texts());
            sites.opened()
                    .forEach(store -> store.execute(transaction -> PlanActivation.save(
                            transaction.catalog(), new Catalog.SavedPlan(program, id, json), texts)));
        }
    }

    private static boolean publishes(Plan plan, Ledger.Stream stream) {
        return plan.flows().stream()
                .filter(flow -> flow.id().equals(stream.flow()))
                .flatMap(flow -> flow.stages().stream())
                .anyMatch(stage -> stage.topic() != null);
    }

    private void skipLostRecords(Lane lane) {
        String locality = lane.flow().locality();
        Topic topic = locality == null ? null : sites.endpoints().topics().get(locality);
        if (locality == null || topic == null) {
            return;
        }
        lane.source()
                .read(transaction -> transaction.catalog().cursor(program, locality))
                .ifPresent(position -> topic.feed().skipLoss(position).ifPresent(skip -> {
                    consequences.add(topic.address() + ": " + skip.loss());
                    lane.source().execute(transaction -> {
                        if (transaction.catalog().cursor(program, locality).equals(Optional.of(position))) {
                            transaction.catalog().moveCursor(program, locality, skip.position());
                        }
                    });
                }));
    }

    /** The next plan may write to a topic that none in force does, so all are asked. */
    private void giveUpLostMarks() {
        lanesInForce().forEach(WrittenMarks::infer);
        Store home = sites.open(Sites.DEFAULT, true);
        new TreeMap<>(sites.endpoints().topics())
                .forEach((locality, topic) -> new WrittenMarks(program, home, locality, topic)
                        .acceptLoss()
                        .ifPresent(consequences::add));
    }

    /** Of all that a gap puts at risk, these are the tuples that a store still has. */
    private void countTuplesInFlight() {
        for (Lane lane : lanesInForce()) {
            Ledger.Stream stream = lane.source().read(lane::read);
            long tuples = LongStream.rangeClosed(stream.retired() + 1, stream.txid())
                    .mapToObj(txid -> lane.source().read(transaction -> lane.replay(transaction, stream, txid)))
                    .mapToLong(batch -> BatchPayload.decode(
                                    batch.payload(), lane.deployment().texts(), lane.valuesOfBatches())
                            .instances()
                            .size())
                    .sum();
            if (tuples > 0) {
                consequences.add(String.format(
                        Locale.ROOT,
                        "%s: the next run sends %,d %s again that %s in flight%s",
                        lane.source().address(),
                        tuples,
                        tuples == 1 ? "tuple" : "tuples",
                        tuples == 1 ? "was" : "were",
                        lane.flow().locality() == null
                                ? ""
                                : " from " + lane.flow().locality()));
            }
        }
    }

    /** The instance that holds a key may be among what was lost, and nothing else would ever free it. */
    private void freeKeys() {
        for (Store store : sites.opened()) {
            long freed = store.write(transaction -> {
                transaction.joins().removeThoseOfKeys(program);
                return transaction.keys().freeAll(program);
            });
            if (store.read(transaction -> transaction.tally(InstanceCount.Kind.JOINS)).stream()
                    .anyMatch(joins -> joins.program().equals(program))) {
                consequences.add(
                        store.address()
                                + ": a block that waits for its children stays for ever if one was lost, and may end early if one is repeated");
            }
            if (freed > 0) {
                consequences.add(
                        store.address()
                                + ": the keys that were in use are free, so their next tuples may start before the earlier ones have ended");
            }
        }
    }
}
