package io.klaimflow.simulation;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.klaimflow.lang.Klaim;
import io.klaimflow.lang.value.Json;
import io.klaimflow.runtime.admin.SpaceAdmin;
import io.klaimflow.runtime.engine.Batch;
import io.klaimflow.runtime.engine.Feeder;
import io.klaimflow.runtime.model.Guarantee;
import io.klaimflow.runtime.model.Space;
import io.klaimflow.runtime.plan.Flow;
import io.klaimflow.runtime.plan.PlanOptions;
import io.klaimflow.runtime.program.ProgramText;
import io.klaimflow.runtime.protocol.batch.LaneFeeder;
import io.klaimflow.runtime.protocol.batch.LaneFinisher;
import io.klaimflow.runtime.protocol.batch.StageWorker;
import io.klaimflow.runtime.protocol.lane.Lane;
import io.klaimflow.runtime.protocol.lane.RunContext;
import io.klaimflow.runtime.protocol.lane.Supervisor;
import io.klaimflow.runtime.protocol.restore.RestoreCheck;
import io.klaimflow.runtime.protocol.takeover.GapRepair;
import io.klaimflow.runtime.protocol.takeover.Takeover;
import io.klaimflow.runtime.protocol.trace.FaultInjector;
import io.klaimflow.runtime.protocol.trace.Observer;
import io.klaimflow.runtime.site.Sites;
import io.klaimflow.runtime.site.TurnLimits;
import io.klaimflow.runtime.store.Ledger;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;

/** One of a flow's three stores is put back at an awkward moment, and work goes on before any audit. */
class RestoredStageTest {
    private static final PlanOptions OPTIONS =
            new PlanOptions(true, Guarantee.EXACTLY_ONCE, PlanOptions.WHOLE_BATCH, 1);

    /** Its results change with {@link #restoreAndChangeMiddle}. */
    private static final String OTHER_RESULTS =
            "out(n)@middle. if readp(0)@middle then out(null, -n)@last else out(null, n)@last";

    private TrialDatabases databases;
    private Backup backup;
    private Simulation simulation;
    private Sites sites;
    private RunContext context;
    private Takeover takeover;
    private Lane lane;
    private ScratchStore middle;
    private Batch first;
    private Batch second;

    private void start(String lastKind, String actions) {
        ProgramText text = ProgramText.of(Klaim.load("newloc(source : sql). newloc(middle : sql). newloc(last : "
                + lastKind + "). in(!n)@source. " + actions));
        SpaceAdmin.Load input = new SpaceAdmin.Load("source", List.of(Json.parseTuple("[1]"), Json.parseTuple("[2]")));
        Map<String, String> places =
                lastKind.equals("sql") ? Map.of("middle", "m", "last", "l") : Map.of("middle", "m");
        Observer nobody = new Observer() {};
        databases = new SqliteDatabases();
        simulation = new Simulation(
                new SimulatedProgram(
                        "p", text.program(), places, Map.of(), List.of(input), Instant.EPOCH, TurnLimits.DEFAULT),
                1,
                nobody,
                databases);
        simulation.loadInputs();
        simulation.simulated.effects.expect(text);
        sites = simulation.simulated.seenBy(new SimulatedProcess(simulation.schedule, nobody));
        sites.names().forEach(site -> sites.open(site, true));
        context = new RunContext(
                simulation.schedule.environment,
                new Supervisor(nobody, simulation.simulated.effects),
                new FaultInjector(text, List.of()),
                1,
                PlanOptions.WHOLE_BATCH);
        takeover = new Takeover("p", text, sites, OPTIONS, context);
        lane = takeover.complete().stream()
                .filter(each -> each.flow().kind() == Flow.Kind.TRIGGER)
                .findFirst()
                .orElseThrow();
        Feeder feeder = new LaneFeeder(lane, context);
        first = feeder.next().batch();
        second = feeder.next().batch();
        middle = simulation.simulated.storeOf("middle");
        backup = Backup.of(middle, databases);
    }

    @AfterEach
    void close() {
        simulation.close();
    }

    private Batch through(int stage, Batch batch) {
        return new StageWorker(lane, stage, context).process(batch);
    }

    private void restoreAndChangeMiddle() {
        backup.restore();
        simulation.simulated.load(new SpaceAdmin.Load("middle", List.of(Json.parseTuple("[0]"))));
    }

    private void assertGapInMiddle() {
        assertThatThrownBy(() -> RestoreCheck.require(lane)).hasMessageContaining(middle.url + " was restored");
        assertThat(GapRepair.accept("p", sites)).anyMatch(consequence -> consequence.startsWith(middle.url));
        RestoreCheck.require(lane);
        new LaneFinisher(lane, context).finish(() -> true);
    }

    private long count(String space) {
        return simulation.simulated.storeOf(space).store().read(tx -> tx.spaces()
                .count(new Space(space)));
    }

    @Test
    void otherResultsAreRefusedAndStopTheRun() {
        start("sql", OTHER_RESULTS);
        assertThat(through(2, through(1, first))).isNotNull();
        restoreAndChangeMiddle();

        assertThat(through(2, through(1, first))).isNull();
        assertThat(through(2, through(1, second))).isNull();

        assertGapInMiddle();
        assertThat(count("last")).as("the first batch is repeated").isEqualTo(3);
    }

    @Test
    void resultsFromBeforeTheRestoreThatArriveLateAreFoundOut() {
        start("sql", OTHER_RESULTS);
        Batch forgotten = through(1, first);
        restoreAndChangeMiddle();
        through(1, first);
        RestoreCheck.require(lane);

        assertThat(through(2, forgotten)).isNotNull();

        assertGapInMiddle();
    }

    @Test
    void aTopicThatHasTheForgottenResultsStopsTheRun() {
        start("kafka", OTHER_RESULTS);
        Batch forgotten = through(1, first);
        ScratchStore publisher = simulation.simulated.storeOf("last");
        Backup beforePublishing = Backup.of(publisher, databases);
        assertThat(through(2, forgotten)).isNotNull();
        // As if its transaction had failed after the topic's.
        beforePublishing.restore();
        restoreAndChangeMiddle();

        assertThat(through(2, through(1, first))).isNull();

        assertGapInMiddle();
    }

    @Test
    void aGapBehindAStageThatHasLostItsRowCanBeAccepted() {
        start("sql", "out(n)@middle. out(n)@last. out(n, n)@source");
        through(3, through(2, through(1, first)));
        // The first two stages forget everything, and the third does not.

        for (String space : List.of("middle", "last")) {
            simulation.simulated.storeOf(space).store().execute(tx -> tx.ledger()
                    .dropProgress(lane.stream(), Long.MAX_VALUE));
        }

        assertThatThrownBy(() -> RestoreCheck.require(lane)).hasMessageContaining("was restored");

        assertThat(GapRepair.accept("p", sites)).isNotEmpty();

        RestoreCheck.require(lane);
        assertThat(new LaneFinisher(lane, context).finish(() -> true)).isTrue();
    }

    @Test
    void theSameResultsAreNoGap() {
        start("sql", "out(n)@middle. out(n)@last");
        through(2, through(1, first));
        backup.restore();

        assertThat(through(2, through(1, first))).isNotNull();

        RestoreCheck.require(lane);
        new LaneFinisher(lane, context).finish(() -> true);
        assertThat(List.of(count("middle"), count("last"))).containsExactly(2L, 2L);
    }

    @Test
    void aSourceThatIsRestoredToTheMiddleOfAChangeOfPlanGoesOnOnceThatIsAccepted() {
        start("sql", "out(n)@middle. out(n)@last");
        new LaneFinisher(lane, context).finish(() -> true);
        ScratchStore source = simulation.simulated.storeOf("source");
        setPhase(source, Ledger.Phase.PREPARING);
        backup = Backup.of(source, databases);
        setPhase(source, Ledger.Phase.OPEN);
        simulation.simulated.load(new SpaceAdmin.Load("source", List.of(Json.parseTuple("[3]"))));
        new LaneFeeder(lane, context).next();
        new LaneFinisher(lane, context).finish(() -> true);
        backup.restore();
        assertThatThrownBy(takeover::complete).hasMessageContaining(source.url + " was restored");

        GapRepair.accept("p", sites);

        assertThat(takeover.complete()).extracting(Lane::stream).contains(lane.stream());
    }

    @Test
    void aRowFromBeforeAChangeOfPlanIsReplacedThoughItsTxidFits() {
        start("sql", "out(n)@middle. out(n)@last");
        new LaneFinisher(lane, context).finish(() -> true);
        backup = Backup.of(middle, databases);
        ProgramText edited = ProgramText.of(Klaim.load(
                "// edited\n" + lane.deployment().texts().newest().program().text()));
        Takeover next = new Takeover("p", edited, sites, OPTIONS, context);
        next.complete();
        backup.restore();
        assertThatThrownBy(next::complete).hasMessageContaining(middle.url + " was restored");

        GapRepair.accept("p", sites);

        next.complete().forEach(RestoreCheck::require);
        assertThat(GapRepair.accept("p", sites)).isEmpty();
    }

    private void setPhase(ScratchStore source, Ledger.Phase phase) {
        source.store().write(tx -> {
            Ledger.Stream stream = tx.ledger().stream(lane.stream()).orElseThrow();
            tx.ledger().update(stream.heldBy(stream.plan(), stream.epoch(), phase));
            return stream;
        });
    }
}
