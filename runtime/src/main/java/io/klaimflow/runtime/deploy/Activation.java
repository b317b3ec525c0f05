package io.klaimflow.runtime.deploy;

import io.klaimflow.runtime.Sites;
import io.klaimflow.runtime.plan.Flow;
import io.klaimflow.runtime.plan.Needs;
import io.klaimflow.runtime.plan.Plan;
import io.klaimflow.runtime.plan.PlanJson;
import io.klaimflow.runtime.plan.Stage;
import io.klaimflow.runtime.program.Texts;
import io.klaimflow.runtime.protocol.Audit;
import io.klaimflow.runtime.protocol.Deployment;
import io.klaimflow.runtime.protocol.Lane;
import io.klaimflow.runtime.protocol.World;
import io.klaimflow.runtime.store.Catalog;
import io.klaimflow.runtime.store.Ledger;
import io.klaimflow.runtime.store.Space;
import io.klaimflow.runtime.store.Store;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.Optional;

/** Makes the stores ready for a plan, and opens a stream for each lane of each flow. */
final class Activation {
    private final Deployment deployment;
    private final Plan plan;
    private final Catalog.SavedPlan saved;
    private final World world;

    Activation(Deployment deployment, World world) {
        this.deployment = deployment;
        this.plan = deployment.plan();
        this.saved = new Catalog.SavedPlan(plan.program(), deployment.id(), PlanJson.write(plan));
        this.world = world;
    }

    /** Gives nothing if another plan took one of the streams first. */
    Optional<List<Lane>> open() {
        prepareOutsiders();
        prepareSpaces();
        plan.sites().keySet().forEach(site -> save(deployment.store(site), saved, deployment.texts()));
        spreadPause();
        List<Lane> lanes = new ArrayList<>();
        for (Flow flow : plan.flows()) {
            for (int number = 0; number < flow.lanes(); number++) {
                Ledger.Stream stream = take(flow, number);
                Lane lane = deployment.lane(stream);
                if (!stream.plan().equals(deployment.id()) || open(lane, stream).phase() != Ledger.Phase.OPEN) {
                    return Optional.empty();
                }
                lanes.add(lane);
            }
        }
        // A rival that has closed some of them may not have seen the others, and would never finish their batches.
        if (!lanes.stream().allMatch(lane -> lane.source().read(lane::isOpen))) {
            return Optional.empty();
        }
        // No flow may start while another has a gap.
        lanes.forEach(Audit::require);
        return Optional.of(lanes);
    }

    /** What belongs to the user is checked before any tuple moves. */
    private void prepareOutsiders() {
        deployment.texts().newest().localities().stream()
                .filter(Space::isUserTable)
                .forEach(table -> storeOf(table).check(plan.table(table)));
        plan.flows().stream()
                .flatMap(flow -> flow.stages().stream())
                .map(Stage::topic)
                .filter(Objects::nonNull)
                .distinct()
                .forEach(topic -> deployment.endpoints().topic(topic).prepareToPublish());
        for (Flow flow : plan.flows()) {
            if (flow.kind() == Flow.Kind.FEED) {
                String locality = Objects.requireNonNull(flow.locality());
                String start = deployment.feed(locality, world).start();
                deployment.store(flow.source()).write(transaction -> {
                    transaction.cursors().create(plan.program(), locality, start);
                    return start;
                });
            }
        }
    }

    private void prepareSpaces() {
        deployment.texts().all().stream()
                .flatMap(text -> text.localities().stream())
                .filter(Space::isSql)
                .distinct()
                .forEach(space -> storeOf(space).create(space));
        Needs.sought(deployment.texts())
                .forEach((space, shapes) ->
                        shapes.forEach(shape -> storeOf(space).index(space, shape)));
        Needs.awaited(deployment.texts()).keySet().stream().filter(Space::isSql).forEach(space -> storeOf(space)
                .watch(space, plan.program()));
    }

    /** A store that is new to a paused program must not start it. A pause or resume meanwhile may be overwritten, hence the loop. */
    private void spreadPause() {
        boolean paused;
        do {
            paused = isPaused();
            setPausedElsewhere(paused);
        } while (paused != isPaused());
    }

    private boolean isPaused() {
        return deployment
                .store(Sites.DEFAULT)
                .read(transaction -> transaction.catalog().isPaused(plan.program()));
    }

    private void setPausedElsewhere(boolean paused) {
        plan.sites().keySet().stream()
                .filter(site -> !site.equals(Sites.DEFAULT))
                .forEach(site -> deployment
                        .store(site)
                        .write(transaction -> transaction.catalog().setPaused(plan.program(), paused)));
    }

    private Store storeOf(Space space) {
        return deployment.store(Plan.siteOf(space, plan.placement()));
    }

    static void save(Store store, Catalog.SavedPlan saved, Texts texts) {
        store.write(transaction -> {
            save(transaction.catalog(), saved, texts);
            return saved;
        });
    }

    private static void save(Catalog catalog, Catalog.SavedPlan saved, Texts texts) {
        texts.all()
                .forEach(text -> catalog.saveText(
                        saved.program(), text.id(), text.program().text()));
        catalog.savePlan(saved);
    }

    private Ledger.Stream take(Flow flow, int lane) {
        Ledger.Stream unused = new Ledger.Stream(
                world.uuid().toString(), plan.program(), flow.id(), lane, "", 0, Ledger.Phase.CLOSED, 0, 0, 0, 0, 0);
        return deployment.store(flow.source()).write(transaction -> {
            Ledger.Stream stream = transaction.ledger().createStream(unused);
            if (stream.phase() != Ledger.Phase.CLOSED) {
                return stream;
            }
            Ledger.Stream taken = stream.heldBy(deployment.id(), stream.epoch() + 1, Ledger.Phase.PREPARING);
            transaction.ledger().update(taken);
            if (flow.kind() == Flow.Kind.RESUME) {
                // Every store has this flow. A rival may have dropped the plan, but spares one that holds a stream.
                save(transaction.catalog(), saved, deployment.texts());
            }
            return taken;
        });
    }

    private Ledger.Stream open(Lane lane, Ledger.Stream stream) {
        if (stream.phase() != Ledger.Phase.PREPARING) {
            return stream;
        }
        List<Stage> stages = lane.flow().stages();
        plan.sites().keySet().forEach(site -> deployment.store(site).write(transaction -> {
            transaction.ledger().dropProgress(stream.id(), stream.epoch());
            return stages.subList(1, stages.size()).stream()
                    .filter(stage -> stage.site().equals(site))
                    .map(stage -> transaction.ledger().createProgress(lane.startingProgress(stage, stream)))
                    .toList();
        }));
        return Takeover.move(lane.source(), stream.id(), stream.epoch(), Ledger.Phase.PREPARING, Ledger.Phase.OPEN);
    }
}
