package io.klaimflow.simulation;

import io.klaimflow.lang.code.Program;
import io.klaimflow.runtime.RunOptions;
import io.klaimflow.runtime.error.RunFailure;
import io.klaimflow.runtime.plan.PlanOptions;
import io.klaimflow.runtime.program.ProgramText;
import io.klaimflow.runtime.protocol.trace.Observer;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;

/** One of the two programs of a test, the one under test or the test itself. It is started again when it has crashed. */
final class TestParty {
    private static final RunOptions OPTIONS =
            new RunOptions(PlanOptions.DEFAULT, RunOptions.DEFAULT_BATCH, Optional.empty(), Duration.ZERO, List.of());

    private final String name;
    final ProgramText text;
    final FaultSchedule schedule;
    private final SimulatedSites sites;
    private final List<SimulatedRun> copies = new ArrayList<>();
    private final LossyEngine engine;

    TestParty(String name, Program program, SimulatedSites sites, TestClock clock) {
        this.name = name;
        // Both are compiled from one text, so its hash would not tell them apart.
        this.text = new ProgramText(name, program);
        this.sites = sites;
        this.schedule = new FaultSchedule(clock, () -> {});
        this.engine = new LossyEngine(schedule, copies);
    }

    /** Gives each thread a turn, and says whether any has done something. */
    boolean round() {
        if (copies.isEmpty()) {
            copies.add(new SimulatedRun(name, text, OPTIONS, sites, schedule, engine, new Observer() {}));
        }
        SimulatedRun run = copies.get(0);
        long points = schedule.points();
        boolean carrying = !engine.messages.isEmpty();
        schedule.beginRound();
        run.signalWork();
        engine.deliver();
        run.turns().forEach(Runnable::run);
        run.failure().ifPresent(failure -> {
            if (failure instanceof TestClock.TooManySteps endless) {
                throw endless;
            }
            RunFailure.rethrow(failure);
        });
        if (!run.isAlive()) {
            copies.clear();
            engine.messages.clear();
        }
        return carrying || schedule.points() > points;
    }

    boolean hasCrashed() {
        return copies.isEmpty();
    }

    /** When its next timer or tick is due. */
    long dueMillis() {
        return copies.get(0).dueMillis();
    }
}
