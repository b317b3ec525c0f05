package io.klaimflow.simulation;

import io.klaimflow.runtime.RunOptions;
import io.klaimflow.runtime.Sites;
import io.klaimflow.runtime.deploy.Takeover;
import io.klaimflow.runtime.engine.Feeder;
import io.klaimflow.runtime.engine.Worker;
import io.klaimflow.runtime.program.Text;
import io.klaimflow.runtime.protocol.Context;
import io.klaimflow.runtime.protocol.Drain;
import io.klaimflow.runtime.protocol.Faults;
import io.klaimflow.runtime.protocol.Lane;
import io.klaimflow.runtime.protocol.LaneJob;
import io.klaimflow.runtime.protocol.Observer;
import io.klaimflow.runtime.protocol.Source;
import io.klaimflow.runtime.protocol.StageWorker;
import io.klaimflow.runtime.protocol.Supervisor;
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
final class Copy {
    final Life life;
    private final Context context;
    private final Takeover takeover;
    private final Wire wire;
    private final List<Runnable> threads = new ArrayList<>();
    private final Set<Runnable> frozen = new HashSet<>();
    private List<Lane> lanes = List.of();
    private @Nullable Drain drain;

    Copy(
            String name,
            Text text,
            RunOptions options,
            Surroundings surroundings,
            Fate fate,
            Wire wire,
            Observer observer) {
        this.life = new Life(fate, observer);
        this.wire = wire;
        this.context = new Context(
                fate.world,
                new Supervisor(observer, surroundings.books),
                new Faults(text, options.faults()),
                options.batch(),
                options.plan().checkpoint());
        Sites sites = surroundings.seenBy(life);
        sites.names().forEach(site -> sites.open(site, true));
        this.takeover = new Takeover(name, text, sites, options.plan(), context);
        surroundings.books.expect(text);
        threads.add(this::takeOver);
    }

    private void takeOver() {
        lanes = takeover.complete();
        drain = new Drain(lanes, context.world(), Duration.ZERO);
        LaneJob job = new LaneJob(lanes, context);
        threads.clear();
        for (Lane lane : lanes) {
            Feeder feeder = job.feeder(lane.flow(), lane.number());
            threads.add(() -> {
                Feeder.Delivery delivery = feeder.next();
                if (delivery != null) {
                    wire.send(this, lane, feeder, delivery);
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
        return !life.isOver() && context.supervisor().failure().isEmpty();
    }

    /** Why it stopped, unless it crashed or goes on. */
    Optional<Throwable> failure() {
        return context.supervisor().failure().filter(cause -> !(cause instanceof Fate.Crash));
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
                .flatMap(it -> attempt(() -> it.isDrained() ? it.dueMillis() : Source.NOW))
                .filter(due -> due != Source.NOW);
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
