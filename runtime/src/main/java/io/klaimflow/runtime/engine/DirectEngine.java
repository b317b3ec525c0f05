package io.klaimflow.runtime.engine;

import io.klaimflow.runtime.plan.Flow;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.stream.IntStream;

/**
 * Threads in this process. Each lane has one for its source and, if it has more stages, one that takes each batch through them,
 * so that the next batch is claimed while the last is written.
 */
public final class DirectEngine implements Engine {
    private static final long POLL_MILLIS = 1000;

    @Override
    public Running start(Job job) {
        Threads threads = new Threads(job);
        for (Flow flow : job.plan().flows()) {
            for (int lane = 0; lane < flow.lanes(); lane++) {
                threads.addLane(flow, lane);
            }
        }
        threads.all.forEach(Thread::start);
        return threads;
    }

    private static final class Threads implements Running {
        private final Job job;
        private final List<Thread> all = new ArrayList<>();
        private final List<BlockingQueue<Optional<Feeder.Delivery>>> queues = new ArrayList<>();
        private volatile boolean closed;

        Threads(Job job) {
            this.job = job;
        }

        void addLane(Flow flow, int lane) {
            Feeder feeder = job.feeder(flow, lane);
            BlockingQueue<Optional<Feeder.Delivery>> queue = new LinkedBlockingQueue<>();
            queues.add(queue);
            String name = "klaim-" + flow.id() + "-" + lane;
            add(name + "-source", () -> feed(feeder, queue));
            List<Worker> workers = IntStream.range(1, flow.stages().size())
                    .mapToObj(stage -> job.worker(flow, stage, lane))
                    .toList();
            if (!workers.isEmpty()) {
                add(name + "-stages", () -> carry(queue, workers));
            }
        }

        private void add(String name, Runnable work) {
            Thread thread = new Thread(work, name);
            thread.setUncaughtExceptionHandler((unused, cause) -> job.abort(cause));
            all.add(thread);
        }

        private void feed(Feeder feeder, BlockingQueue<Optional<Feeder.Delivery>> queue) {
            while (!closed) {
                Feeder.Delivery delivery = feeder.next();
                if (delivery == null) {
                    feeder.pause(POLL_MILLIS);
                } else {
                    queue.add(Optional.of(delivery));
                }
            }
        }

        private void carry(BlockingQueue<Optional<Feeder.Delivery>> queue, List<Worker> workers) {
            for (Optional<Feeder.Delivery> next = take(queue); next.isPresent() && !closed; next = take(queue)) {
                Batch batch = next.get().batch();
                for (int i = 0; batch != null && i < workers.size(); i++) {
                    batch = workers.get(i).process(batch);
                }
                if (batch == null) {
                    // Those behind it would be refused, and the feeder sends them again.
                    List<Optional<Feeder.Delivery>> behind = new ArrayList<>(List.of(next));
                    queue.drainTo(behind);
                    behind.forEach(dropped ->
                            dropped.ifPresent(delivery -> delivery.fail().run()));
                } else {
                    next.get().ack().run();
                }
            }
        }

        private Optional<Feeder.Delivery> take(BlockingQueue<Optional<Feeder.Delivery>> queue) {
            try {
                return closed ? Optional.empty() : queue.take();
            } catch (InterruptedException interrupted) {
                job.abort(interrupted);
                return Optional.empty();
            }
        }

        @Override
        public void close() {
            closed = true;
            queues.forEach(queue -> queue.add(Optional.empty()));
            try {
                for (Thread thread : all) {
                    thread.join();
                }
            } catch (InterruptedException interrupted) {
                Thread.currentThread().interrupt();
            }
        }
    }
}
