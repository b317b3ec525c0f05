package io.klaimflow.simulation;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatCode;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.klaimflow.lang.Klaim;
import io.klaimflow.lang.value.Json;
import io.klaimflow.runtime.admin.SpaceAdmin;
import io.klaimflow.runtime.error.RunFailure;
import io.klaimflow.runtime.model.Guarantee;
import io.klaimflow.runtime.model.Space;
import io.klaimflow.runtime.plan.Flow;
import io.klaimflow.runtime.plan.PlanOptions;
import io.klaimflow.runtime.program.ProgramText;
import io.klaimflow.runtime.protocol.batch.LaneFeeder;
import io.klaimflow.runtime.protocol.batch.LaneFinisher;
import io.klaimflow.runtime.protocol.lane.Environment;
import io.klaimflow.runtime.protocol.lane.Lane;
import io.klaimflow.runtime.protocol.lane.RunContext;
import io.klaimflow.runtime.protocol.lane.Supervisor;
import io.klaimflow.runtime.protocol.takeover.GapRepair;
import io.klaimflow.runtime.protocol.takeover.Takeover;
import io.klaimflow.runtime.protocol.trace.FaultInjector;
import io.klaimflow.runtime.protocol.trace.Message;
import io.klaimflow.runtime.protocol.trace.Observer;
import io.klaimflow.runtime.site.Settings;
import io.klaimflow.runtime.site.Sites;
import io.klaimflow.runtime.site.TurnLimits;
import io.klaimflow.runtime.store.Capture;
import io.klaimflow.runtime.store.Driver;
import io.klaimflow.runtime.store.Ledger;
import io.klaimflow.runtime.store.Store;
import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Proxy;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.UUID;
import java.util.concurrent.CancellationException;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Consumer;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Two texts of one program take over from each other, and one of them stalls midway. */
class RivalTakeoverTest {
    private static final Observer NOBODY = new Observer() {};
    private static final ProgramText ONE = writingTo("one");
    private static final ProgramText OTHER = writingTo("other");
    private static final ProgramText WAITING = ProgramText.of(
            Klaim.load("newloc(source : sql). newloc(one : sql). in(!n)@source. in(\"go\", n)@source. out(n)@one"));

    private Simulation simulation;
    private Sites sites;
    private Environment environment;

    private static ProgramText writingTo(String target) {
        return ProgramText.of(
                Klaim.load("newloc(source : sql). newloc(%1$s : sql). in(!n)@source. out(n)@%1$s".formatted(target)));
    }

    @BeforeEach
    void open() {
        SpaceAdmin.Load input = new SpaceAdmin.Load("source", List.of(Json.parseTuple("[1]")));
        simulation = new Simulation(
                new SimulatedProgram(
                        "p",
                        ONE.program(),
                        Map.of("source", "far"),
                        Map.of(),
                        List.of(input),
                        Instant.EPOCH,
                        TurnLimits.DEFAULT),
                1,
                NOBODY);
        simulation.loadInputs();
        simulation.simulated.effects.expect(ONE);
        simulation.simulated.effects.expect(OTHER);
        simulation.simulated.effects.expect(WAITING);
        sites = simulation.simulated.seenBy(new SimulatedProcess(simulation.schedule, NOBODY));
        sites.names().forEach(site -> sites.open(site, true));
        environment = simulation.schedule.environment;
    }

    @AfterEach
    void close() {
        simulation.close();
    }

    private RunContext context(ProgramText text, Environment environment, Observer observer) {
        Supervisor supervisor = new Supervisor(observer, simulation.simulated.effects);
        return new RunContext(environment, supervisor, new FaultInjector(text, List.of()), 1, PlanOptions.WHOLE_BATCH);
    }

    private List<Lane> takeOver(ProgramText text, Environment environment, Observer observer) {
        return takeOver(text, sites, environment, observer);
    }

    private List<Lane> takeOver(ProgramText text, Sites sites, Environment environment, Observer observer) {
        PlanOptions unfused = new PlanOptions(false, Guarantee.EXACTLY_ONCE, PlanOptions.WHOLE_BATCH, 1);
        return new Takeover("p", text, sites, unfused, context(text, environment, observer)).complete();
    }

    private void leaveABatchInFlight(List<Lane> lanes) {
        Lane trigger = lanes.stream()
                .filter(lane -> lane.flow().kind() == Flow.Kind.TRIGGER)
                .findFirst()
                .orElseThrow();
        assertThat(new LaneFeeder(trigger, context(ONE, environment, NOBODY)).next())
                .isNotNull();
    }

    /** A takeover first asks for a uuid after it has saved its plan, and before it takes a stream. */
    private Environment stallingBeforeTheFirstStream(Runnable meanwhile) {
        AtomicBoolean stalled = new AtomicBoolean();
        return new Environment() {
            @Override
            public UUID uuid() {
                if (!stalled.getAndSet(true)) {
                    meanwhile.run();
                }
                return environment.uuid();
            }

            @Override
            public long token() {
                return environment.token();
            }

            @Override
            public long nowMillis() {
                return environment.nowMillis();
            }
        };
    }

    /** The sites of a run that is told of the default store alone. */
    private Sites defaultSiteOnly(Runnable beforeEachTransaction) {
        Driver driver = new Driver() {
            @Override
            public String address(String url) {
                return url;
            }

            @Override
            public List<String> script(String url, List<Capture.Step> steps) {
                throw new UnsupportedOperationException();
            }

            @Override
            public Store open(String url, Access access) {
                Store store = sites.openFormer(url);
                return (Store) Proxy.newProxyInstance(
                        Store.class.getClassLoader(), new Class<?>[] {Store.class}, (proxy, method, arguments) -> {
                            if (method.getName().equals("equals")) {
                                return ((Store) arguments[0]).id().equals(store.id());
                            }
                            if (Set.of("read", "write", "execute").contains(method.getName())) {
                                beforeEachTransaction.run();
                            }
                            try {
                                return method.invoke(store, arguments);
                            } catch (InvocationTargetException thrown) {
                                throw thrown.getCause();
                            }
                        });
            }
        };
        Sites told = new Sites(
                driver,
                new Settings(sites.address(Sites.DEFAULT), List.of()),
                getClass().getClassLoader());
        told.open(Sites.DEFAULT, true);
        return told;
    }

    private List<Ledger.Stream> streamsBeside(String locality) {
        return simulation.simulated.storeOf(locality).store().read(tx -> tx.ledger()
                .streams());
    }

    private void leaveAWaitingInstanceAndNoStream() {
        List<Lane> lanes = takeOver(WAITING, environment, NOBODY);
        leaveABatchInFlight(lanes);
        lanes.forEach(lane -> new LaneFinisher(lane, context(WAITING, environment, NOBODY)).finish(() -> true));
        // As a run does before it is refused.
        closeStreamsBeside("one");
        closeStreamsBeside("source");
    }

    private void closeStreamsBeside(String locality) {
        for (Ledger.Stream stream : streamsBeside(locality)) {
            simulation.simulated.storeOf(locality).store().write(tx -> {
                tx.ledger().update(stream.heldBy(stream.plan(), stream.epoch(), Ledger.Phase.CLOSED));
                return stream;
            });
        }
    }

    /**
     * For each transaction of a takeover that is told of the default store alone, checks on new stores a takeover that
     * stalls before that transaction. If it is displaced meanwhile, it is run again.
     */
    private void atEveryStall(Runnable before, Runnable meanwhile, Consumer<Runnable> check) {
        before.run();
        AtomicInteger all = new AtomicInteger();
        takeOver(OTHER, defaultSiteOnly(all::incrementAndGet), environment, NOBODY);
        assertThat(all).hasPositiveValue();

        for (int stallAt = 0; stallAt < all.get(); stallAt++) {
            close();
            open();
            before.run();
            AtomicInteger untilStall = new AtomicInteger(stallAt);
            Sites stalling = defaultSiteOnly(() -> {
                if (untilStall.getAndDecrement() == 0) {
                    meanwhile.run();
                }
            });
            Runnable takeover = () -> {
                List<Lane> lanes = takeOver(OTHER, stalling, environment, NOBODY);
                if (!lanes.stream().allMatch(RivalTakeoverTest::isOpen)) {
                    takeOver(OTHER, defaultSiteOnly(() -> {}), environment, NOBODY);
                }
            };
            assertThatCode(() -> check.accept(takeover))
                    .as("a stall before transaction %d of %d", stallAt, all.get())
                    .doesNotThrowAnyException();
        }
    }

    /** A rival may have dropped the stream, too. */
    private static boolean isOpen(Lane lane) {
        return lane.source().read(tx -> tx.ledger().stream(lane.stream()).isPresent() && lane.isOpen(tx));
    }

    private void assertTheBatchIsFinishedBy(ProgramText text) {
        takeOver(text, environment, NOBODY);
        assertTheBatchIsFinished();
    }

    private void assertTheBatchIsFinished() {
        assertThat(streamsBeside("source")).allMatch(stream -> stream.retired() == stream.txid());
        long written = simulation.simulated.storeOf("one").store().read(tx -> tx.spaces()
                .count(new Space("one")));
        assertThat(written).isEqualTo(1);
    }

    @Test
    void aRunThatTidiesUpLateKeepsThePlanThatHasTakenOverAgain() {
        takeOver(ONE, environment, NOBODY);

        // The notice of the edit comes after the streams are open, and before the old plans are dropped.
        takeOver(OTHER, environment, new Observer() {
            @Override
            public void message(Message message) {
                leaveABatchInFlight(takeOver(ONE, environment, NOBODY));
            }
        });

        assertTheBatchIsFinishedBy(OTHER);
    }

    @Test
    void aPlanThatIsDroppedBeforeItTakesItsStreamsIsSavedAgain() {
        Environment crashing = stallingBeforeTheFirstStream(() -> {
            throw new CancellationException();
        });
        Environment slow = stallingBeforeTheFirstStream(() -> {
            takeOver(OTHER, environment, NOBODY);
            assertThatThrownBy(() -> takeOver(writingTo("third"), crashing, NOBODY))
                    .isInstanceOf(CancellationException.class);
        });

        leaveABatchInFlight(takeOver(ONE, slow, NOBODY));

        assertTheBatchIsFinishedBy(OTHER);
    }

    @Test
    void aPlanThatWasDeletedIsAskedFor() {
        leaveABatchInFlight(takeOver(ONE, environment, NOBODY));
        for (Store store : sites.opened()) {
            store.write(tx -> {
                tx.catalog().keepOnly("p", Set.of(), Set.of());
                return true;
            });
        }

        String advice = "run the program with its last text, sites and flags";
        assertThatThrownBy(() -> takeOver(OTHER, environment, NOBODY))
                .isInstanceOf(RunFailure.class)
                .hasMessageContaining(advice);
        assertThatThrownBy(() -> GapRepair.accept("p", sites))
                .isInstanceOf(RunFailure.class)
                .hasMessageContaining(advice);

        assertTheBatchIsFinishedBy(ONE);
    }

    /** Once its streams there are closed, the default store may drop the only plan that names the other store. */
    @ParameterizedTest
    @ValueSource(ints = {0, 1, 2, 3, 4, 5, 6, 7})
    void aPlanKeepsItsStreamsUntilItsBatchesInEveryStoreAreFinished(int stallAt) {
        AtomicInteger transactions = new AtomicInteger();
        Sites stalling = defaultSiteOnly(() -> {
            if (transactions.getAndIncrement() == stallAt) {
                leaveABatchInFlight(takeOver(ONE, environment, NOBODY));
            }
            for (Ledger.Stream far : streamsBeside("source")) {
                if (far.txid() > far.retired()) {
                    assertThat(streamsBeside("one"))
                            .anyMatch(near -> near.plan().equals(far.plan()) && near.phase() != Ledger.Phase.CLOSED);
                }
            }
        });

        takeOver(OTHER, stalling, environment, NOBODY);

        assertTheBatchIsFinished();
    }

    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void aPlanIsKeptWhileItHoldsAStreamInAStoreThatOnlyItNames(boolean hasRunBefore) {
        atEveryStall(
                () -> {
                    if (hasRunBefore) {
                        takeOver(ONE, environment, NOBODY);
                    }
                },
                () -> {
                    leaveABatchInFlight(takeOver(ONE, environment, NOBODY));
                    // As when one run dies midway through fencing, and the plan's own run closes what is fenced and
                    // dies too.
                    closeStreamsBeside("one");
                },
                takeover -> {
                    takeover.run();
                    assertTheBatchIsFinished();
                });
    }

    @Test
    void aPlanIsKeptWhileItsInstancesWaitInAStoreThatOnlyItNames() {
        atEveryStall(
                () -> takeOver(WAITING, environment, NOBODY),
                this::leaveAWaitingInstanceAndNoStream,
                takeover -> assertThatThrownBy(takeover::run).hasMessageContaining("would never go on"));
    }

    @Test
    void aPlanServesTheInstancesThatARivalLeftDuringItsTakeover() {
        Environment slow = stallingBeforeTheFirstStream(this::leaveAWaitingInstanceAndNoStream);

        List<Lane> lanes = takeOver(OTHER, slow, NOBODY);

        assertThat(lanes.get(0).deployment().plan().texts()).containsExactly(OTHER.id(), WAITING.id());
    }
}
