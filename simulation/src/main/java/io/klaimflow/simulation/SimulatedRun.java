package io.klaimflow.simulation;

import io.klaimflow.runtime.RunOptions;
import io.klaimflow.runtime.engine.Feeder;
import io.klaimflow.runtime.engine.Worker;
import io.klaimflow.runtime.model.Due;
import io.klaimflow.runtime.program.ProgramText;
import io.klaimflow.runtime.protocol.batch.StageWorker;
import io.klaimflow.runtime.protocol.lane.Lane;
import io.klaimflow.runtime.protocol.lane.RunContext;
import io.klaimflow.runtime.protocol.lane.Supervisor;
import io.klaimflow.runtime.protocol.takeover.DrainDetector;
import io.klaimflow.runtime.protocol.takeover.LaneJob;
import io.klaimflow.runtime.protocol.takeover.Takeover;
import io.klaimflow.runtime.protocol.trace.FaultInjector;
import io.klaimflow.runtime.protocol.trace.Observer;
import io.klaimflow.runtime.site.Sites;
import io.klaimflow.runtime.store.StoreException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** One running copy of the program, from its takeover until it dies. It stands where {@code Run} and an engine would. */
final class SimulatedRun {
    final SimulatedProcess process;
    private final RunContext context;
    private final Takeover takeover;
    private final LossyEngine engine;
    private final List<Runnable> threads = new ArrayList<>();
    private final Set<Runnable> frozen = new HashSet<>();
    private List<Lane> lanes = List.of();
    private @Nullable DrainDetector drain;

    SimulatedRun(
            String name,
            ProgramText text,
            RunOptions options,
            SimulatedSites simulated,
            FaultSchedule schedule,
            LossyEngine engine,
            Observer observer) {
        this.process = new SimulatedProcess(schedule, observer);
        this.engine = engine;
        this.context = new RunContext(
                schedule.environment,
                new Supervisor(observer, simulated.effects),
                new FaultInjector(text, options.faults()),
                options.batch(),
                options.plan().checkpoint());
        Sites sites = simulated.seenBy(process);
        sites.names().forEach(site -> sites.open(site, true));
        this.takeover = new Takeover(name, text, sites, options.plan(), context);
        simulated.effects.expect(text);
        threads.add(this::takeOver);
    }

    private void takeOver() {
        lanes = takeover.complete();
        drain = new DrainDetector(lanes, context, Duration.ZERO);
        LaneJob job = new LaneJob(lanes, context);
        threads.clear();
        for (Lane lane : lanes) {
            Feeder feeder = job.feeder(lane.flow(), lane.number());
            threads.add(() -> {
                Feeder.Delivery delivery = feeder.next();
                if (delivery != null) {
                    engine.send(this, lane, delivery);
                }
            });
        }
    }

    /** A turn for each of its threads. One that is in the middle of a turn is frozen, and does nothing. */
    List<Runnable> turns() {
        return threads.stream()
                .<Runnable>map(thread -> () -> {
                    if (isAlive() && threads.contains(thread) && frozen.add(thread)) {
                        attempt(() -> {
                            thread.run();
                            return true;
                        });
                        frozen.remove(thread);
                    }
                })
                .toList();
    }

    boolean isAlive() {
        return !process.isOver() && context.supervisor().failure().isEmpty();
    }

    /** Why it stopped, unless it crashed or goes on. */
    Optional<Throwable> failure() {
        return context.supervisor().failure().filter(cause -> !(cause instanceof FaultSchedule.Crash));
    }

    /** A worker for a lane of any copy, if this one runs the same plan. Workers keep nothing that matters, so each is new. */
    Optional<Worker> worker(Lane foreign, int stage) {
        return lanes.stream()
                .filter(lane -> isAlive()
                        && lane.stream().equals(foreign.stream())
                        && lane.deployment().id().equals(foreign.deployment().id()))
                .findFirst()
                .map(lane -> new StageWorker(lane, stage, context));
    }

    /** When the next timer or tick is due, if nothing can move before. */
    Optional<Long> idleUntilMillis() {
        return Optional.ofNullable(drain)
                .flatMap(it -> attempt(() -> it.isDrained() ? it.dueMillis() : Due.NOW))
                .filter(due -> due != Due.NOW);
    }

    /** Why a drain would give up now, if it would. */
    Optional<String> outage() {
        return Optional.ofNullable(drain).flatMap(DrainDetector::outage);
    }

    /** When the next timer or tick is due, whatever calls are in flight. */
    long dueMillis() {
        return drain == null ? Due.NOW : drain.dueMillis();
    }

    /** Makes each thread look for work in its next turn, though no time has passed. */
    void signalWork() {
        context.supervisor().signalWork();
    }

    private <T> Optional<T> attempt(Supplier<T> work) {
        try {
            return Optional.of(work.get());
        } catch (StoreException.Outage outage) {
            context.supervisor().report(outage);
        } catch (RuntimeException fatal) {
            context.supervisor().abort(fatal);
        }
        return Optional.empty();
    }
}
