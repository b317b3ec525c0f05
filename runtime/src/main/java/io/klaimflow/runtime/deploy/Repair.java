package io.klaimflow.runtime.deploy;

import io.klaimflow.runtime.RunFailure;
import io.klaimflow.runtime.Sites;
import io.klaimflow.runtime.connect.Topic;
import io.klaimflow.runtime.plan.Plan;
import io.klaimflow.runtime.plan.PlanJson;
import io.klaimflow.runtime.plan.Stage;
import io.klaimflow.runtime.program.Texts;
import io.klaimflow.runtime.protocol.Audit;
import io.klaimflow.runtime.protocol.Generations;
import io.klaimflow.runtime.protocol.Lane;
import io.klaimflow.runtime.protocol.Publication;
import io.klaimflow.runtime.store.Catalog;
import io.klaimflow.runtime.store.Ledger;
import io.klaimflow.runtime.store.Store;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.stream.Collectors;

/** Makes stores agree again after one was restored, replaced or lost. Where it can choose, it repeats rather than loses. */
public final class Repair {
    private final String program;
    private final Sites sites;
    private final History history;
    private final Set<String> consequences = new LinkedHashSet<>();

    private Repair(String program, Sites sites) {
        this.program = program;
        this.sites = sites;
        this.history = new History(program, sites);
    }

    /** Says what may be lost or repeated; that is nothing if there was no gap. */
    public static List<String> acceptGaps(String program, Sites sites) {
        sites.names().forEach(site -> sites.open(site, true));
        Repair repair = new Repair(program, sites);
        repair.history.openAll(repair::replaceLostStores);
        repair.dropRowsOfForgottenPlans();
        Map<String, Plan> plans = repair.history.plans();
        for (History.Held held : repair.history.streams()) {
            Ledger.Stream stream = held.stream();
            // The next takeover closes such a stream.
            boolean abandoned = !plans.containsKey(stream.plan()) && stream.txid() == stream.retired();
            if (!abandoned && (stream.phase() == Ledger.Phase.OPEN || stream.phase() == Ledger.Phase.FENCED)) {
                Lane lane = repair.history.lane(stream, plans);
                repair.rewind(lane, stream);
                repair.skipLostRecords(lane);
            }
            // A restored source may have forgotten the plan under which a mark was made, and will come to it again.
            plans.forEach((id, plan) -> {
                if (publishes(plan, stream)) {
                    repair.forgetMarks(repair.history.deployment(id, plan).lane(stream));
                }
            });
        }

        repair.dropOrphans();
        repair.acceptOldGenerations();
        if (!repair.consequences.isEmpty()) {
            repair.freeKeys();
        }
        return List.copyOf(repair.consequences);
    }

    /** Points the plan at where a lost store's localities live now, so that its batches in flight can end there. */
    private void replaceLostStores(String id, Plan plan) {
        SortedMap<String, Plan.Site> found = new TreeMap<>(plan.sites());
        plan.sites().forEach((name, site) -> {
            try {
                history.store(plan, name);
            } catch (History.OutOfReach gone) {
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
            Texts texts = history.texts(plan.texts());
            sites.opened().forEach(store -> Activation.save(store, new Catalog.SavedPlan(program, id, json), texts));
        }
    }

    /** Sets the first stage that disagrees, and all after it, to the newest retired batch. */
    private void rewind(Lane lane, Ledger.Stream stream) {
        Audit.find(lane).ifPresent(finding -> {
            consequences.add(finding.gap().describe());
            List<Stage> stages = lane.flow().stages();
            long token = lane.tokenFrom(finding.stage() - 1, stream.retired())
                    .orElseThrow(() -> new RunFailure(
                            "the stores changed meanwhile; stop every run of " + program + " and try again"));
            Ledger.Stream asReceived = stream.retiredAt(stream.retired(), token);
            // Last first: if this is cut short, the gap is still there to be found.
            for (int i = stages.size() - 1; i >= finding.stage(); i--) {
                Ledger.Progress start = lane.startingProgress(stages.get(i), asReceived);
                reset(lane.deployment().store(stages.get(i)), start);
            }
        });
    }

    private static boolean publishes(Plan plan, Ledger.Stream stream) {
        return plan.flows().stream()
                .filter(flow -> flow.id().equals(stream.flow()))
                .flatMap(flow -> flow.stages().stream())
                .anyMatch(stage -> stage.topic() != null);
    }

    private void forgetMarks(Lane lane) {
        for (Publication publication : Publication.all(lane)) {
            publication.gap().ifPresent(gap -> {
                consequences.add(gap.describe());
                publication.topic().forget(publication.writer());
            });
        }
    }

    private void skipLostRecords(Lane lane) {
        String locality = lane.flow().locality();
        Topic topic = locality == null ? null : sites.endpoints().topics().get(locality);
        if (locality == null || topic == null) {
            return;
        }
        lane.source()
                .read(transaction -> transaction.cursors().position(program, locality))
                .ifPresent(position -> topic.feed().skipLoss(position).ifPresent(skip -> {
                    consequences.add(topic.address() + ": " + skip.loss());
                    lane.source().write(transaction -> {
                        if (transaction.cursors().position(program, locality).equals(Optional.of(position))) {
                            transaction.cursors().move(program, locality, skip.position());
                        }
                        return skip;
                    });
                }));
    }

    /** The source will use their epochs again, and would then take them for its own. */
    private void dropRowsOfForgottenPlans() {
        // A stream that is being prepared has yet to open its epoch.
        Map<String, Long> epochs = history.streams().stream()
                .map(History.Held::stream)
                .collect(Collectors.toMap(
                        Ledger.Stream::id,
                        stream -> stream.epoch() - (stream.phase() == Ledger.Phase.PREPARING ? 1 : 0)));
        for (History.Orphan orphan : history.orphans()) {
            Ledger.Progress row = orphan.row();
            if (row.epoch() > epochs.getOrDefault(row.stream(), Long.MAX_VALUE)) {
                consequences.add(orphan.gap().describe());
                orphan.store().write(transaction -> {
                    transaction.ledger().dropProgress(row.stream(), Long.MAX_VALUE);
                    return row;
                });
            }
        }
    }

    /** The instance that holds a key may be among what was lost, and nothing else would ever free it. */
    private void freeKeys() {
        for (Store store : sites.opened()) {
            long freed = store.write(transaction -> transaction.keys().freeAll(program));
            if (freed > 0) {
                consequences.add(
                        store.address()
                                + ": the keys that were in use are free, so their next tuples may start before the earlier ones have ended");
            }
        }
    }

    private void acceptOldGenerations() {
        Generations generations = new Generations(program, sites.opened());
        for (Generations.Lag lag : generations.lags()) {
            consequences.add(lag.gap().describe());
            generations.accept(lag);
        }
    }

    /** What is left of them belongs to no plan in force. */
    private void dropOrphans() {
        for (History.Orphan orphan : history.orphans()) {
            consequences.add(orphan.gap().describe());
            reset(orphan.store(), orphan.row().at(0, 0, 0, 0, 0).sending(0));
        }
    }

    private static void reset(Store store, Ledger.Progress progress) {
        store.write(transaction -> {
            Ledger ledger = transaction.ledger();
            ledger.createProgress(progress);
            ledger.update(progress);
            ledger.prune(progress.stream(), progress.stage(), Long.MAX_VALUE);
            return progress;
        });
    }
}
