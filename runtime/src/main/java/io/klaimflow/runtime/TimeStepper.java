package io.klaimflow.runtime;

import io.klaimflow.runtime.model.Due;
import io.klaimflow.runtime.plan.Flow;
import io.klaimflow.runtime.plan.Plan;
import io.klaimflow.runtime.protocol.lane.Backoff;
import io.klaimflow.runtime.protocol.lane.Deployment;
import io.klaimflow.runtime.protocol.lane.Lane;
import io.klaimflow.runtime.protocol.lane.RealEnvironment;
import io.klaimflow.runtime.protocol.lane.RunContext;
import io.klaimflow.runtime.protocol.lane.Supervisor;
import io.klaimflow.runtime.protocol.takeover.DrainDetector;
import io.klaimflow.runtime.site.Sites;
import io.klaimflow.runtime.store.StoreException;
import java.time.Duration;
import java.util.List;
import java.util.OptionalLong;
import java.util.concurrent.atomic.AtomicLong;

/** {@code --advance}. Whenever nothing can move, it sets the clock to when something next can, so that each timer can start the next. */
final class TimeStepper {
    /** A step takes some commits. After this many, as for a clock that ticks each second, the rest of the way takes as many again at most. */
    private static final int EXACT_STEPS = 200;

    /** A program that never rests gets the rest of its time at once after this long, unless the run is to wait for its rest. */
    private static final long PATIENCE_MILLIS = 60_000;

    private final RealEnvironment clock;
    private final Supervisor supervisor;
    private final AtomicLong leftMillis;
    private int steps;

    TimeStepper(RealEnvironment clock, Supervisor supervisor, Duration advance) {
        this.clock = clock;
        this.supervisor = supervisor;
        this.leftMillis = new AtomicLong(advance.toMillis());
    }

    boolean isDone() {
        return leftMillis.get() == 0;
    }

    /**
     * Returns when all the time has passed, or the run has ended.
     *
     * @param drains whether the run ends when nothing can move. Then a backlog takes no time, however long it is.
     */
    void run(List<Lane> lanes, RunContext context, boolean drains) {
        DrainDetector rest = new DrainDetector(lanes, context, Duration.ZERO);
        Backoff pauses = new Backoff(100);
        long steppedAtMillis = clock.elapsedMillis();
        while (!isDone() && !supervisor.awaitEnd(pauses.nextMillis())) {
            try {
                boolean givesUp = !drains && clock.elapsedMillis() - steppedAtMillis > PATIENCE_MILLIS;
                if (givesUp) {
                    supervisor
                            .observer()
                            .notice(
                                    "the program has not rested for a minute, so the clock goes to the end of --advance at once; --drain would wait");
                }
                OptionalLong due = givesUp ? OptionalLong.of(Due.NEVER) : rest.restsUntilMillis();
                if (due.isPresent()) {
                    step(lanes.get(0).deployment(), due.getAsLong());
                    steppedAtMillis = clock.elapsedMillis();
                    pauses.reset();
                }
            } catch (StoreException.Outage outage) {
                supervisor.report(outage);
            }
        }
    }

    private void step(Deployment deployment, long dueMillis) {
        long least = steps < EXACT_STEPS ? 0 : leftMillis.get() / Math.max(1, 2 * EXACT_STEPS - steps);
        long now = clock.nowMillis();
        long millis = Math.min(leftMillis.get(), Math.max(least, Math.max(dueMillis, now) - now));
        Plan plan = deployment.plan();
        if (plan.flows().stream().anyMatch(flow -> flow.kind() == Flow.Kind.CALLS)) {
            // Calls go by the store's clock, which nobody can set.
            deployment
                    .store(Sites.DEFAULT)
                    .execute(transaction -> transaction.calls().hasten(plan.program(), millis));
        }
        clock.advance(millis);
        leftMillis.addAndGet(-millis);
        steps++;
        supervisor.signalWork();
    }
}
