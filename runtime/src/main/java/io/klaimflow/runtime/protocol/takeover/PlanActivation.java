package io.klaimflow.runtime.protocol.takeover;

import io.klaimflow.lang.code.Locality;
import io.klaimflow.lang.code.Op;
import io.klaimflow.lang.code.Step;
import io.klaimflow.runtime.error.Refusal;
import io.klaimflow.runtime.model.Inbox;
import io.klaimflow.runtime.model.Space;
import io.klaimflow.runtime.plan.Flow;
import io.klaimflow.runtime.plan.Plan;
import io.klaimflow.runtime.plan.PlanJson;
import io.klaimflow.runtime.plan.RequiredShapes;
import io.klaimflow.runtime.plan.Stage;
import io.klaimflow.runtime.program.ProgramText;
import io.klaimflow.runtime.program.ProgramTexts;
import io.klaimflow.runtime.protocol.lane.CommitCounter;
import io.klaimflow.runtime.protocol.lane.Deployment;
import io.klaimflow.runtime.protocol.lane.Environment;
import io.klaimflow.runtime.protocol.lane.Lane;
import io.klaimflow.runtime.protocol.restore.RestoreCheck;
import io.klaimflow.runtime.protocol.restore.WrittenMarks;
import io.klaimflow.runtime.site.Sites;
import io.klaimflow.runtime.store.Catalog;
import io.klaimflow.runtime.store.Ledger;
import io.klaimflow.runtime.store.Store;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.stream.Stream;

/** Makes the stores ready for a plan, and opens a stream for each lane of each flow. */
final class PlanActivation {
    private final Deployment deployment;
    private final Plan plan;
    private final Catalog.SavedPlan saved;
    private final Environment environment;

    private final Ticket ticket;
    private final StreamPhases phases;

    PlanActivation(Deployment deployment, Ticket ticket, Environment environment) {
        this.ticket = ticket;
        this.phases = new StreamPhases(ticket);
        this.deployment = deployment;
        this.plan = deployment.plan();
        this.saved = new Catalog.SavedPlan(plan.program(), deployment.id(), PlanJson.write(plan));
        this.environment = environment;
    }

    List<Lane> open() {
        prepareTopicsAndClocks();
        prepareSpaces();
        // The default store gets the plan first, so that the next takeover finds every store that this one writes to.
        Stream.concat(Stream.of(Sites.DEFAULT), plan.sites().keySet().stream())
                .distinct()
                .forEach(site -> ticket.execute(deployment.store(site), transaction -> {
                    save(transaction.catalog(), saved, deployment.texts());
                    transaction
                            .copies()
                            .forgetCommits(plan.program(), transaction.nowMillis() - CommitCounter.KEPT_MILLIS);
                }));
        spreadPause();
        List<Lane> lanes = new ArrayList<>();
        for (Flow flow : plan.flows()) {
            for (int number = 0; number < flow.lanes(); number++) {
                Ledger.Stream stream = phases.acquire(
                        deployment, flow, number, environment.uuid().toString());
                Lane lane = deployment.lane(stream);
                if (stream.phase() == Ledger.Phase.PREPARING) {
                    createProgressRows(lane, stream);
                    phases.open(lane.source(), stream);
                }
                lanes.add(lane);
            }
        }
        // No flow may start while another has a gap.
        lanes.forEach(RestoreCheck::require);
        return lanes;
    }

    /** What belongs to the user is checked before any tuple moves. */
    void checkTables() {
        deployment.texts().newest().localities().stream()
                .filter(Space::isUserTable)
                .forEach(table -> storeOf(table).schema().check(plan.table(table)));
        ProgramText text = deployment.texts().newest();
        for (Space space : text.localities()) {
            if (space.kind() instanceof Locality.Changes changes
                    && !text.triggerHeads(space.name()).isEmpty()) {
                storeOf(space).read(transaction -> {
                    plan.capture(space.name(), changes).require(transaction);
                    return true;
                });
            }
        }
        for (Step step : text.locatedSteps()) {
            Space target = text.possibleSpaces(((Op.Located) step.op()).place()).get(0);
            if (target.isUserTable()
                    && (!(step.op() instanceof Op.Lookup lookup) || lookup.changes())
                    && storeOf(target)
                            .read(tx -> tx.rows(plan.table(target)).traits().isView())) {
                throw new Refusal(
                        text.program().lineOf(step) + ": " + plan.table(target).name()
                                + " is a view, which can only be read; write to the table behind it");
            }
        }
    }

    private void prepareTopicsAndClocks() {
        plan.flows().stream()
                .flatMap(flow -> flow.stages().stream())
                .map(Stage::topic)
                .filter(Objects::nonNull)
                .distinct()
                .forEach(topic -> WrittenMarks.of(deployment, topic).prepare());
        for (Flow flow : plan.flows()) {
            String locality = flow.locality();
            if (flow.kind() == Flow.Kind.FEED
                    && locality != null
                    && !deployment.texts().newest().locality(locality).isInbound()) {
                String start = deployment.feed(locality, environment).start();
                deployment
                        .store(flow.source())
                        .execute(transaction -> transaction.catalog().createCursor(plan.program(), locality, start));
            }
        }
    }

    private void prepareSpaces() {
        deployment.texts().newest().localities().stream()
                .filter(Space::isInbound)
                .forEach(space -> storeOf(space).schema().createInbox(new Inbox(plan.program(), space.name())));
        deployment.texts().all().stream()
                .flatMap(text -> text.localities().stream())
                .filter(Space::isSql)
                .distinct()
                .forEach(space -> storeOf(space).schema().create(space));
        RequiredShapes.sought(deployment.texts())
                .forEach((space, shapes) ->
                        shapes.forEach(shape -> storeOf(space).schema().index(space, shape, plan.program())));
        RequiredShapes.awaited(deployment.texts()).keySet().stream()
                .filter(Space::isSql)
                .forEach(space -> storeOf(space).schema().watch(space, plan.program()));
    }

    /** A store that is new to a paused program must not start it. A pause or resume meanwhile may be overwritten, hence the loop. */
    private void spreadPause() {
        boolean paused;
        do {
            paused = isPaused();
            boolean seen = paused;
            deployment.stores().entrySet().stream()
                    .filter(site -> !site.getKey().equals(Sites.DEFAULT))
                    .forEach(site -> site.getValue().execute(tx -> tx.catalog().setPaused(plan.program(), seen)));
        } while (paused != isPaused());
    }

    private boolean isPaused() {
        return deployment.store(Sites.DEFAULT).read(tx -> tx.catalog().isPaused(plan.program()));
    }

    private Store storeOf(Space space) {
        return deployment.store(Plan.siteOf(space, plan.placement()));
    }

    static void save(Catalog catalog, Catalog.SavedPlan saved, ProgramTexts texts) {
        texts.all()
                .forEach(text -> catalog.saveText(
                        saved.program(), text.id(), text.program().text()));
        catalog.savePlan(saved);
    }

    private void createProgressRows(Lane lane, Ledger.Stream stream) {
        List<Stage> stages = lane.flow().stages();
        plan.sites()
                .keySet()
                .forEach(site -> ticket.execute(deployment.store(site), transaction -> {
                    transaction.ledger().dropProgress(stream.id(), stream.epoch());
                    stages.stream()
                            .skip(1)
                            .filter(stage -> stage.site().equals(site))
                            .forEach(
                                    stage -> transaction.ledger().createProgress(lane.startingProgress(stage, stream)));
                }));
    }
}
