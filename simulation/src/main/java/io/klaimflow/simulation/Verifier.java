package io.klaimflow.simulation;

import io.klaimflow.lang.code.SourceLine;
import io.klaimflow.runtime.RunOptions;
import io.klaimflow.runtime.error.Refusal;
import io.klaimflow.runtime.error.RunFailure;
import io.klaimflow.runtime.model.Due;
import io.klaimflow.runtime.program.ProgramText;
import io.klaimflow.runtime.protocol.trace.Observer;
import io.klaimflow.runtime.store.DeadLetters;
import java.util.List;
import java.util.Optional;

/**
 * Runs a program once to count its commits, and then again for each point before and after one, with a crash there and a
 * restart. All runs have the same seed, so each is the same as the first up to its crash.
 */
public final class Verifier {
    /** The time to try all points grows with the square of their number. */
    private static final int MOST_POINTS = 2000;

    /** Clocks and loops that sleep have no last timer. */
    private static final int MOST_SKIPS = 12;

    /** A run after a crash may differ from the first, but not by this much unless it is endless. */
    private static final int MOST_SCANS = 10 * MOST_POINTS;

    private static final long SEED = 1;

    /**
     * One run, to its end.
     *
     * @param points how many it passed
     * @param moved whether there was any batch
     * @param timersLeft whether it was ended with a timer or a tick still to come
     */
    public record Outcome(
            long points,
            boolean moved,
            List<Violation> violations,
            List<DeadLetters.Letter> deadLetters,
            boolean timersLeft) {}

    private final SimulatedProgram subject;
    private final ProgramText text;
    private final RunOptions options;

    public Verifier(SimulatedProgram subject, RunOptions options) {
        this.subject = subject;
        this.text = ProgramText.of(subject.program());
        this.options = options;
    }

    /**
     * The run without a crash. Its points are numbered from 1.
     *
     * @throws Refusal if it is too long
     */
    public Outcome undisturbed() {
        return run(-1, MOST_POINTS, new Observer() {});
    }

    public Outcome crashAt(long point, Observer observer) {
        return run(point, 2 * MOST_POINTS, observer);
    }

    public SourceLine lineOf(DeadLetters.Letter letter) {
        return new SourceLine(subject.program().fileAt(letter.instance().position()), letter.line());
    }

    private Outcome run(long crashAtPoint, int mostPoints, Observer observer) {
        try (Simulation simulation = new Simulation(subject, SEED, observer)) {
            simulation.loadInputs();
            simulation.schedule.crashAtPoint = crashAtPoint;
            int skips = 0;
            for (int scan = 0; scan < MOST_SCANS && simulation.schedule.points() <= mostPoints; scan++) {
                if (simulation.running() == 0) {
                    simulation.start(text, options);
                }
                Optional<Long> idleUntil = simulation.runBriefly();
                simulation.takeFailures().forEach(RunFailure::rethrow);
                if (idleUntil.isPresent() && (idleUntil.get() == Due.NEVER || skips++ == MOST_SKIPS)) {
                    SimulatedSites end = simulation.simulated;
                    return new Outcome(
                            simulation.schedule.points(),
                            end.moved(),
                            end.violations(),
                            end.deadLetters(),
                            idleUntil.get() != Due.NEVER);
                }
                idleUntil.ifPresent(simulation::skipTo);
            }
            throw new Refusal(
                    subject.name() + " has not drained after " + mostPoints / 2
                            + " commits, which is the limit for verify. Load fewer tuples, or use a larger --batch or --checkpoint; a program that never rests cannot be verified");
        }
    }
}
