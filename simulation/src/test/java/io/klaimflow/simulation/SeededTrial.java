package io.klaimflow.simulation;

import static org.assertj.core.api.Assertions.assertThat;

import io.klaimflow.lang.Klaim;
import io.klaimflow.runtime.RunOptions;
import io.klaimflow.runtime.error.RunFailure;
import io.klaimflow.runtime.model.Due;
import io.klaimflow.runtime.model.Guarantee;
import io.klaimflow.runtime.model.InstanceCount;
import io.klaimflow.runtime.plan.PlanOptions;
import io.klaimflow.runtime.program.ProgramText;
import io.klaimflow.runtime.protocol.takeover.GapRepair;
import io.klaimflow.runtime.protocol.trace.Observer;
import java.sql.Connection;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.Random;
import java.util.Set;
import java.util.SplittableRandom;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** One seed: a generated program goes through a time of faults, and must then come to rest with each effect made once. */
final class SeededTrial {
    private static final int MOST_CALM_SCANS = 2000;

    /** The tables that hold work, or what work needs. No sample ends with an instance that waits, or with a dead letter. */
    private static final List<String> TABLES_OF_WORK = List.of(
            "waiter", "wait", "join", "key", "held", "call", "ready", "continuation", "value", "value_use", "snapshot");

    /**
     * How it ended, and a digest of the way there.
     *
     * @param endings those that the sample's races had
     */
    record Report(long points, boolean restored, boolean stoppedAtGap, long endMillis, Set<String> endings) {}

    private final Random random;
    private final boolean restores;
    private final boolean forks;
    private final Sample sample;
    private final TrialDatabases databases;
    private final Simulation simulation;
    private ProgramText text;
    private RunOptions options;
    private ScratchStore backedUp;
    private Backup backup;
    private String lastStop;
    private boolean restored;
    private boolean stoppedAtGap;
    private Set<String> endings = Set.of();

    private SeededTrial(long seed, TrialDatabases databases) {
        this.databases = databases;
        random = new Random(new SplittableRandom(seed).nextLong());
        restores = random.nextInt(4) == 0;
        forks = restores && seed % 2 == 0;
        // A service cannot tell that a store has forgotten a call, so no promise covers that.
        boolean services = !restores;
        boolean hasStandInTables = databases instanceof SqliteDatabases;
        sample = Sample.generate(random, new Sample.Features(services, hasStandInTables, seed % 5 >= 3));
        SimulatedProgram subject = sample.subject();
        text = ProgramText.of(subject.program());
        options = anyOptions();
        simulation = new Simulation(subject, seed, new Observer() {}, databases);
    }

    static Report run(long seed, TrialDatabases databases) {
        SeededTrial ordeal = new SeededTrial(seed, databases);
        try (Simulation simulation = ordeal.simulation) {
            simulation.loadInputs();
            ordeal.suffer();
            ordeal.recover();
            return new Report(
                    simulation.schedule.points(),
                    ordeal.restored,
                    ordeal.stoppedAtGap,
                    simulation.schedule.environment.nowMillis(),
                    ordeal.endings);
        } catch (RuntimeException | AssertionError e) {
            throw new AssertionError(
                    "seed %d fails; replay it with -Dsimulation.seeds=%1$d%n%s%n%s%nsites %s, %s"
                            .formatted(seed, e, ordeal.sample.text(), ordeal.sample.sites(), ordeal.options),
                    e);
        }
    }

    static void killAll(Simulation simulation) {
        simulation.copies.forEach(copy -> copy.process.end());
        simulation.reap();
    }

    private RunOptions anyOptions() {
        int checkpoint = random.nextBoolean() ? PlanOptions.WHOLE_BATCH : 1 + random.nextInt(2);
        return new RunOptions(
                new PlanOptions(
                        random.nextInt(3) > 0,
                        Guarantee.EXACTLY_ONCE,
                        checkpoint,
                        random.nextInt(3) == 0 && !sample.needsOneLane() ? 2 + random.nextInt(2) : 1),
                1 + random.nextInt(4),
                Optional.empty(),
                Duration.ZERO,
                List.of());
    }

    /** Each kind of fault is left out of some seeds, since one kind can hide what another would show. */
    private double upTo(double most) {
        return random.nextInt(4) == 0 ? 0 : most * random.nextDouble();
    }

    private void suffer() {
        simulation.schedule.rates = new FaultRates(upTo(0.02), upTo(0.04), upTo(0.02), upTo(0.4), upTo(0.3));
        int scans = 5 + random.nextInt(30);
        int backUpAt = forks ? 0 : restores ? 1 + random.nextInt(4) : -1;
        int restoreAt = restores && !forks ? backUpAt + 1 + random.nextInt(3) : -1;
        for (int scan = 0; scan < scans && !stoppedAtGap; scan++) {
            if (simulation.running() == 0 || (simulation.running() == 1 && random.nextInt(12) == 0)) {
                startAnother();
            }
            if (scan == backUpAt) {
                List<ScratchStore> stores = simulation.simulated.stores();
                backedUp = stores.get(random.nextInt(stores.size()));
                if (forks) {
                    simulation.delivering = false;
                    forkHistory();
                    simulation.delivering = true;
                } else {
                    backup = Backup.of(backedUp, databases);
                }
            } else if (scan == restoreAt) {
                backup.restore();
                restored = true;
            }
            Optional<Long> idleUntil = simulation.runBriefly();
            judgeFailures();
            if (idleUntil.equals(Optional.of(Due.NEVER)) && scan > restoreAt) {
                return;
            }
            idleUntil.filter(due -> due != Due.NEVER).ifPresent(simulation::skipTo);
        }
    }

    /**
     * Puts two batches with one number and other tuples on their way, one from before a restore and one from after it. No
     * stage has seen the first when the new run starts, so only their tokens tell them apart.
     */
    private void forkHistory() {
        // In its first round a run only takes the streams over.
        simulation.round();
        backup = Backup.of(backedUp, databases);
        simulation.round();
        simulation.round();
        killAll(simulation);
        backup.restore();
        restored = true;
        options = new RunOptions(options.plan(), options.batch() % 4 + 1, Optional.empty(), Duration.ZERO, List.of());
        simulation.start(text, options);
        simulation.round();
        simulation.round();
    }

    private void startAnother() {
        if (random.nextInt(5) == 0) {
            options = anyOptions();
        }
        if (random.nextInt(10) == 0) {
            text = ProgramText.of(Klaim.load("// edited\n" + text.program().text()));
        }
        simulation.start(text, options);
    }

    private void judgeFailures() {
        for (Throwable failure : simulation.takeFailures()) {
            String message = String.valueOf(failure.getMessage());
            lastStop = message;
            if (restored && message.contains("was restored or replaced")) {
                assertThat(message).as(this::ledgers).contains(backedUp.store().address());
                stoppedAtGap = true;
            } else if (!(failure instanceof RunFailure)
                    || !(message.contains("has taken over") || message.contains("start the run again"))) {
                throw new AssertionError("a run failed: " + failure, failure);
            }
        }
    }

    private void recover() {
        simulation.schedule.rates = FaultRates.NONE;
        settle();
        if (restored && !stoppedAtGap) {
            // A store that forgot work which had ended is only found out at the next start.
            killAll(simulation);
            settle();
        }
        if (stoppedAtGap) {
            killAll(simulation);
            simulation.engine.messages.clear();
            stoppedAtGap = false;
            GapRepair.accept(
                    "sample",
                    simulation.simulated.seenBy(new SimulatedProcess(simulation.schedule, new Observer() {})));
            settle();
            assertThat(stoppedAtGap)
                    .as(() -> "a gap after accept-gap: " + lastStop + "\n" + ledgers())
                    .isFalse();
            stoppedAtGap = true;
        } else {
            assertThat(simulation.simulated.violations()).isEmpty();
            assertThat(simulation.simulated.deadLetters()).isEmpty();
            endings = sample.receipts().assertAre(Sample.receiptsIn(simulation.simulated));
            simulation.simulated.stores().forEach(this::assertNothingIsLeft);
        }
    }

    private void assertNothingIsLeft(ScratchStore scratch) {
        try (Connection connection = databases.connect(scratch.url);
                Statement statement = connection.createStatement()) {
            for (String table : TABLES_OF_WORK) {
                try (ResultSet rows = statement.executeQuery("SELECT 1 FROM klaim_" + table)) {
                    assertThat(rows.next())
                            .as("a row is left in klaim_" + table)
                            .isFalse();
                }
            }
        } catch (SQLException e) {
            throw new AssertionError(e);
        }
    }

    private void settle() {
        for (int scan = 0; !stoppedAtGap; scan++) {
            if (scan == MOST_CALM_SCANS) {
                throw new AssertionError(
                        "work goes on after the faults have stopped:\n" + ledgers() + "\nlast stop: " + lastStop);
            }
            if (simulation.running() == 0) {
                simulation.start(text, options);
            }
            Optional<Long> idleUntil = simulation.runBriefly();
            judgeFailures();
            if (idleUntil.equals(Optional.of(Due.NEVER))) {
                return;
            }
            idleUntil.ifPresent(simulation::skipTo);
        }
    }

    private String ledgers() {
        return simulation.simulated.stores().stream()
                .flatMap(scratch -> scratch.store()
                        .read(transaction -> Stream.of(
                                List.of(scratch.url + (restored && scratch.equals(backedUp) ? ", restored" : "")),
                                transaction.ledger().streams(),
                                transaction.ledger().progress(),
                                transaction.tally(InstanceCount.Kind.READY),
                                transaction.tally(InstanceCount.Kind.WAITING))))
                .flatMap(List::stream)
                .map(String::valueOf)
                .collect(Collectors.joining("\n"));
    }
}
