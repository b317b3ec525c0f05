package io.klaimflow.simulation;

import static org.assertj.core.api.Assertions.assertThat;

import io.klaimflow.lang.Klaim;
import io.klaimflow.lang.value.Value;
import io.klaimflow.runtime.RunOptions;
import io.klaimflow.runtime.admin.SpaceAdmin;
import io.klaimflow.runtime.model.Space;
import io.klaimflow.runtime.plan.PlanOptions;
import io.klaimflow.runtime.program.ProgramText;
import io.klaimflow.runtime.protocol.trace.Observer;
import io.klaimflow.runtime.site.Service;
import io.klaimflow.runtime.site.TurnLimits;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.function.BooleanSupplier;
import java.util.function.IntPredicate;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;

/** What a failing service gets, in simulated time. */
class OutageTest {
    private static final ProgramText TEXT =
            ProgramText.of(Klaim.load("newloc(jobs : sql). newloc(api : service). in(!n)@jobs. out(n)@api"));

    private final Simulation simulation = new Simulation(
            new SimulatedProgram(
                    "p",
                    TEXT.program(),
                    Map.of(),
                    Map.of(),
                    List.<SpaceAdmin.Load>of(),
                    Instant.EPOCH,
                    TurnLimits.DEFAULT),
            1,
            new Observer() {});
    private final List<Integer> attempts = new ArrayList<>();
    private final Set<Integer> served = new HashSet<>();
    private final List<Runnable> inFlight = new ArrayList<>();
    private IntPredicate fails = n -> true;
    private int mostInFlight;

    private final class Api implements Service {
        @Override
        public String address() {
            return "api";
        }

        @Override
        public Policy policy() {
            return Policy.DEFAULT;
        }

        @Override
        public void check(List<Value> request) {}

        @Override
        public CompletableFuture<Outcome> call(Call call) {
            int n = ((Value.Num) call.request().get(0)).value().intValueExact();
            boolean isServed = !fails.test(n);
            attempts.add(n);
            if (isServed) {
                served.add(n);
            }
            CompletableFuture<Outcome> outcome = new CompletableFuture<>();
            inFlight.add(() -> outcome.complete(
                    isServed ? new Reply(List.of(), true) : new Setback("status 503", Reach.ANSWERED, Duration.ZERO)));
            mostInFlight = Math.max(mostInFlight, inFlight.size());
            return outcome;
        }

        @Override
        public void close() {}
    }

    OutageTest() {
        simulation.simulated.played.put("api", new Api());
        simulation.start(
                TEXT,
                new RunOptions(
                        PlanOptions.DEFAULT, RunOptions.DEFAULT_BATCH, Optional.empty(), Duration.ZERO, List.of()));
    }

    @AfterEach
    void close() {
        simulation.close();
    }

    private void put(int from, int to) {
        simulation.simulated.add(
                new Space("jobs"),
                IntStream.range(from, to)
                        .<List<Value>>mapToObj(n -> List.of(Value.Num.of(n)))
                        .toList());
    }

    private long now() {
        return simulation.schedule.environment.nowMillis();
    }

    /** An attempt lasts two rounds, so that a second one could start beside it. */
    private void run(int mostSeconds, BooleanSupplier until) {
        for (long end = now() + 1000L * mostSeconds; now() < end && !until.getAsBoolean(); ) {
            simulation.round();
            simulation.round();
            inFlight.forEach(Runnable::run);
            inFlight.clear();
        }
        assertThat(simulation.takeFailures()).isEmpty();
    }

    private void run(int seconds) {
        run(seconds, () -> false);
    }

    private Optional<String> outage() {
        return simulation.copies.get(0).outage();
    }

    @Test
    void fiveMinutesDownCostUnderAHundredAttemptsAndNoCall() {
        int calls = Boolean.getBoolean("slow") ? 10_000 : 300;
        put(0, calls);
        run(10, () -> attempts.size() > 16);
        mostInFlight = 0;
        run(300);

        assertThat(attempts).hasSizeBetween(50, 99);
        assertThat(new HashSet<>(attempts)).hasSizeGreaterThan(40);
        assertThat(mostInFlight).isOne();

        fails = n -> false;
        run(7, () -> mostInFlight == 16);
        assertThat(mostInFlight).isEqualTo(16);
        run(60, () -> served.size() == calls);
        assertThat(served).hasSize(calls);
        assertThat(simulation.simulated.deadLetters()).isEmpty();
    }

    @Test
    void callsThatAlwaysFailHoldUpNoOthers() {
        fails = n -> n < 50;
        put(0, 150);
        run(2, () -> served.size() == 100);
        assertThat(served).hasSize(100);

        run(40);
        put(150, 200);
        run(1, () -> served.size() == 150);
        assertThat(served).hasSize(150);
    }

    @Test
    void norDoTheyWhenNoCallHasSucceededYet() {
        fails = n -> n < 10;
        put(0, 10);
        run(40);
        put(10, 50);
        run(1, () -> served.size() == 40);
        assertThat(served).hasSize(40);
    }

    @Test
    void aServiceThatFailsEveryFirstAttemptIsNotTakenForDown() {
        Set<Integer> seen = new HashSet<>();
        fails = seen::add;
        put(0, 200);
        run(10, () -> served.size() == 200);
        assertThat(served).hasSize(200);
    }

    @Test
    void aDrainGivesUpAfterAMinuteOfNothingButFailures() {
        fails = n -> n == 0;
        put(0, 2);
        run(45);
        put(2, 3);
        run(58, () -> outage().isPresent());
        assertThat(outage()).isEmpty();

        run(65, () -> outage().isPresent());
        assertThat(outage()).get().asString().contains("api (status 503)", "attempts");
        assertThat(served).containsExactly(1, 2);
    }

    @Test
    void soItDoesWithABacklogThatWasNeverTried() {
        put(0, 200);
        run(59, () -> outage().isPresent());
        assertThat(outage()).isEmpty();

        run(3, () -> outage().isPresent());
        assertThat(outage()).isPresent();
    }
}
