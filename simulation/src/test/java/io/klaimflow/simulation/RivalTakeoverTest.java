package io.klaimflow.simulation;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatCode;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.klaimflow.lang.Klaim;
import io.klaimflow.lang.value.Json;
import io.klaimflow.runtime.Gaps;
import io.klaimflow.runtime.RunFailure;
import io.klaimflow.runtime.Sites;
import io.klaimflow.runtime.admin.Tuples;
import io.klaimflow.runtime.connect.Settings;
import io.klaimflow.runtime.connect.TurnLimits;
import io.klaimflow.runtime.deploy.Takeover;
import io.klaimflow.runtime.plan.Flow;
import io.klaimflow.runtime.plan.Guarantee;
import io.klaimflow.runtime.plan.PlanOptions;
import io.klaimflow.runtime.program.Text;
import io.klaimflow.runtime.protocol.Context;
import io.klaimflow.runtime.protocol.Faults;
import io.klaimflow.runtime.protocol.Lane;
import io.klaimflow.runtime.protocol.LaneFeeder;
import io.klaimflow.runtime.protocol.Observer;
import io.klaimflow.runtime.protocol.Supervisor;
import io.klaimflow.runtime.protocol.World;
import io.klaimflow.runtime.store.Capture;
import io.klaimflow.runtime.store.Driver;
import io.klaimflow.runtime.store.Ledger;
import io.klaimflow.runtime.store.Space;
import io.klaimflow.runtime.store.Store;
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
    private static final Text ONE = writingTo("one");
    private static final Text OTHER = writingTo("other");
    private static final Text WAITING = Text.of(
            Klaim.load("newloc(source : sql). newloc(one : sql). in(!n)@source. in(\"go\", n)@source. out(n)@one"));

    private Simulation simulation;
    private Sites sites;
    private World world;

    private static Text writingTo(String target) {
        return Text.of(
                Klaim.load("newloc(source : sql). newloc(%1$s : sql). in(!n)@source. out(n)@%1$s".formatted(target)));
    }

    @BeforeEach
    void open() {
        Tuples.Load input = new Tuples.Load("source", List.of(Json.parseTuple("[1]")));
        simulation = new Simulation(
                new Subject(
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
        simulation.surroundings.books.expect(ONE);
        simulation.surroundings.books.expect(OTHER);
        simulation.surroundings.books.expect(WAITING);
        sites = simulation.surroundings.seenBy(new Life(simulation.fate, NOBODY));
        sites.names().forEach(site -> sites.open(site, true));
        world = simulation.fate.world;
    }

    @AfterEach
    void close() {
        simulation.close();
    }

    private Context context(Text text, World world, Observer observer) {
        Supervisor supervisor = new Supervisor(observer, simulation.surroundings.books);
        return new Context(world, supervisor, new Faults(text, List.of()), 1, PlanOptions.WHOLE_BATCH);
    }

    private List<Lane> takeOver(Text text, World world, Observer observer) {
        return takeOver(text, sites, world, observer);
    }

    private List<Lane> takeOver(Text text, Sites sites, World world, Observer observer) {
        PlanOptions unfused = new PlanOptions(false, Guarantee.EXACTLY_ONCE, PlanOptions.WHOLE_BATCH, 1);
        return new Takeover("p", text, sites, unfused, context(text, world, observer)).complete();
    }

    private void leaveABatchInFlight(List<Lane> lanes) {
        Lane trigger = lanes.stream()
                .filter(lane -> lane.flow().kind() == Flow.Kind.TRIGGER)
                .findFirst()
                .orElseThrow();
        assertThat(new LaneFeeder(trigger, context(ONE, world, NOBODY)).next()).isNotNull();
    }

    /** A takeover first asks for a uuid after it has saved its plan, and before it takes a stream. */
    private World stallingBeforeTheFirstStream(Runnable meanwhile) {
        AtomicBoolean stalled = new AtomicBoolean();
        return new World() {
            @Override
            public UUID uuid() {
                if (!stalled.getAndSet(true)) {
                    meanwhile.run();
                }
                return world.uuid();
            }

            @Override
            public long token() {
                return world.token();
            }

            @Override
            public long nowMillis() {
                return world.nowMillis();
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
            public void migrate(String url) {}

            @Override
            public Capture.Script script(String url, Capture capture) {
                throw new UnsupportedOperationException();
            }

            @Override
            public Store open(String url, boolean create) {
                Store store = sites.openFormer(url);
                return (Store) Proxy.newProxyInstance(
                        Store.class.getClassLoader(), new Class<?>[] {Store.class}, (proxy, method, arguments) -> {
                            if (method.getName().equals("equals")) {
                                return ((Store) arguments[0]).id().equals(store.id());
                            }
                            if (Set.of("read", "write").contains(method.getName())) {
                                beforeEachTransaction.run();
                            }
                            return method.invoke(store, arguments);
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
        return simulation.surroundings.storeOf(locality).store().read(tx -> tx.ledger()
                .streams());
    }

    private void leaveAWaitingInstanceAndNoStream() {
        List<Lane> lanes = takeOver(WAITING, world, NOBODY);
        leaveABatchInFlight(lanes);
        lanes.forEach(lane -> lane.finishTurns(context(WAITING, world, NOBODY), () -> true));
        // As a run does before it is refused.
        closeStreamsBeside("one");
        closeStreamsBeside("source");
    }

    private void closeStreamsBeside(String locality) {
        for (Ledger.Stream stream : streamsBeside(locality)) {
            simulation.surroundings.storeOf(locality).store().write(tx -> {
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
        takeOver(OTHER, defaultSiteOnly(all::incrementAndGet), world, NOBODY);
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
                List<Lane> lanes = takeOver(OTHER, stalling, world, NOBODY);
                if (!lanes.stream().allMatch(lane -> lane.source().read(lane::isOpen))) {
                    takeOver(OTHER, defaultSiteOnly(() -> {}), world, NOBODY);
                }
            };
            assertThatCode(() -> check.accept(takeover))
                    .as("a stall before transaction %d of %d", stallAt, all.get())
                    .doesNotThrowAnyException();
        }
    }

    private void assertTheBatchIsFinishedBy(Text text) {
        takeOver(text, world, NOBODY);
        long written = simulation.surroundings.storeOf("one").store().read(tx -> tx.spaces()
                .count(new Space("one")));
        assertThat(written).isEqualTo(1);
    }

    @Test
    void aRunThatTidiesUpLateKeepsThePlanThatHasTakenOverAgain() {
        takeOver(ONE, world, NOBODY);

        // The notice of the edit comes after the streams are open, and before the old plans are dropped.
        takeOver(OTHER, world, new Observer() {
            @Override
            public void notice(String message) {
                leaveABatchInFlight(takeOver(ONE, world, NOBODY));
            }
        });

        assertTheBatchIsFinishedBy(OTHER);
    }

    @Test
    void aPlanThatIsDroppedBeforeItTakesItsStreamsIsSavedAgain() {
        World crashing = stallingBeforeTheFirstStream(() -> {
            throw new CancellationException();
        });
        World slow = stallingBeforeTheFirstStream(() -> {
            takeOver(OTHER, world, NOBODY);
            assertThatThrownBy(() -> takeOver(writingTo("third"), crashing, NOBODY))
                    .isInstanceOf(CancellationException.class);
        });

        leaveABatchInFlight(takeOver(ONE, slow, NOBODY));

        assertTheBatchIsFinishedBy(OTHER);
    }

    @Test
    void aPlanThatWasDeletedIsAskedFor() {
        leaveABatchInFlight(takeOver(ONE, world, NOBODY));
        for (Store store : sites.opened()) {
            store.write(tx -> {
                tx.catalog().keepOnly("p", Set.of(), Set.of());
                return true;
            });
        }

        String advice = "run the program with its last text, sites and flags";
        assertThatThrownBy(() -> takeOver(OTHER, world, NOBODY))
                .isInstanceOf(RunFailure.class)
                .hasMessageContaining(advice);
        assertThatThrownBy(() -> Gaps.accept("p", sites))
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
                leaveABatchInFlight(takeOver(ONE, world, NOBODY));
            }
            for (Ledger.Stream far : streamsBeside("source")) {
                if (far.txid() > far.retired()) {
                    assertThat(streamsBeside("one"))
                            .anyMatch(near -> near.plan().equals(far.plan()) && near.phase() != Ledger.Phase.CLOSED);
                }
            }
        });

        takeOver(OTHER, stalling, world, NOBODY);

        assertThat(streamsBeside("source")).anyMatch(stream -> stream.retired() == 1);
    }

    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void aPlanIsKeptWhileItHoldsAStreamInAStoreThatOnlyItNames(boolean hasRunBefore) {
        atEveryStall(
                () -> {
                    if (hasRunBefore) {
                        takeOver(ONE, world, NOBODY);
                    }
                },
                () -> {
                    leaveABatchInFlight(takeOver(ONE, world, NOBODY));
                    // As when one run dies midway through fencing, and the plan's own run closes what is fenced and
                    // dies too.
                    closeStreamsBeside("one");
                },
                takeover -> {
                    takeover.run();
                    assertThat(streamsBeside("source")).anyMatch(stream -> stream.retired() == 1);
                });
    }

    @Test
    void aPlanIsKeptWhileItsInstancesWaitInAStoreThatOnlyItNames() {
        atEveryStall(
                () -> takeOver(WAITING, world, NOBODY),
                this::leaveAWaitingInstanceAndNoStream,
                takeover -> assertThatThrownBy(takeover::run).hasMessageContaining("would never go on"));
    }

    @Test
    void aPlanServesTheInstancesThatARivalLeftDuringItsTakeover() {
        World slow = stallingBeforeTheFirstStream(this::leaveAWaitingInstanceAndNoStream);

        List<Lane> lanes = takeOver(OTHER, slow, NOBODY);

        assertThat(lanes.get(0).deployment().plan().texts()).containsExactly(OTHER.id(), WAITING.id());
    }
}
