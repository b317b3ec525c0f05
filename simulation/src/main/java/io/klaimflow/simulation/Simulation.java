package io.klaimflow.simulation;

import io.klaimflow.runtime.RunOptions;
import io.klaimflow.runtime.program.ProgramText;
import io.klaimflow.runtime.protocol.trace.Observer;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;

/** The scheduler. In each round every thread gets a turn, in a random order, and then a little time passes. */
final class Simulation implements AutoCloseable {
    private static final int LONGEST_ROUND_MILLIS = 500;
    private static final int LONGEST_FREEZE_ROUNDS = 12;
    private static final int MOST_FROZEN_THREADS = 2;
    private static final int ROUNDS_BETWEEN_SCANS = 4;

    final FaultSchedule schedule;
    final SimulatedSites simulated;
    private final SimulatedProgram subject;
    private final Observer observer;
    private final SeededEnvironment environment;
    final List<SimulatedRun> copies = new ArrayList<>();
    private final List<Throwable> failures = new ArrayList<>();
    final LossyEngine engine;
    /** While it is false, batches stay on their way. */
    boolean delivering = true;

    private int frozenThreads;
    private int roundMillis = 1;

    Simulation(SimulatedProgram subject, long seed, Observer observer) {
        this(subject, seed, observer, new ScratchFiles());
    }

    Simulation(SimulatedProgram subject, long seed, Observer observer, ScratchDatabases databases) {
        this.subject = subject;
        this.observer = observer;
        this.environment = new SeededEnvironment(seed, subject.start());
        this.schedule = new FaultSchedule(environment, this::goOnAroundFrozenThread);
        this.engine = new LossyEngine(schedule, copies);
        this.simulated = new SimulatedSites(subject, schedule, databases);
    }

    void loadInputs() {
        subject.inputs().forEach(simulated::load);
    }

    void start(ProgramText text, RunOptions options) {
        copies.add(new SimulatedRun(subject.name(), text, options, simulated, schedule, engine, observer));
    }

    int running() {
        return copies.size();
    }

    /** Hands over the reasons for which copies have stopped by themselves. */
    List<Throwable> takeFailures() {
        List<Throwable> taken = List.copyOf(failures);
        failures.clear();
        return taken;
    }

    void round() {
        long points = schedule.points();
        List<Runnable> turns = new ArrayList<>(simulated.takeReplies());
        if (delivering) {
            turns.add(engine::deliver);
        }
        copies.forEach(copy -> turns.addAll(copy.turns()));
        environment.shuffle(turns);
        turns.forEach(Runnable::run);
        reap();
        roundMillis = schedule.points() > points ? 1 : Math.min(4 * roundMillis, LONGEST_ROUND_MILLIS);
        environment.advance(roundMillis);
    }

    /**
     * Runs a few rounds, and then asks the oldest copy whether it is drained.
     *
     * @return when the next timer or tick is due, if nothing can move before
     */
    Optional<Long> runBriefly() {
        for (int i = 0; i < ROUNDS_BETWEEN_SCANS && !copies.isEmpty(); i++) {
            round();
        }
        Optional<Long> idleUntil =
                copies.isEmpty() ? Optional.empty() : copies.get(0).idleUntilMillis();
        reap();
        return idleUntil;
    }

    void skipTo(long millis) {
        environment.advance(Math.max(0, millis - environment.nowMillis()));
    }

    void reap() {
        for (SimulatedRun copy : List.copyOf(copies)) {
            if (!copy.isAlive()) {
                copy.failure().ifPresent(failures::add);
                copy.process.end();
                copies.remove(copy);
            }
        }
    }

    /** The others run inside the frozen thread's call, so no real thread is needed. */
    private void goOnAroundFrozenThread() {
        if (frozenThreads < MOST_FROZEN_THREADS) {
            frozenThreads++;
            for (int rounds = 1 + environment.below(LONGEST_FREEZE_ROUNDS); rounds > 0; rounds--) {
                round();
            }
            frozenThreads--;
        }
    }

    @Override
    public void close() {
        simulated.close();
    }
}
