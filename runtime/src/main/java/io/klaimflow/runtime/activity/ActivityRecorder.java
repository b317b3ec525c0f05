package io.klaimflow.runtime.activity;

import io.klaimflow.runtime.plan.Plan;
import io.klaimflow.runtime.plan.Stage;
import io.klaimflow.runtime.store.Store;
import io.klaimflow.runtime.store.StoreException;
import io.klaimflow.runtime.store.audit.Activity;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.ScheduledThreadPoolExecutor;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/**
 * Gathers a run's totals and samples in memory, and writes them from a thread of its own, once a second at most. No stage
 * waits for it, an idle run writes nothing, and what cannot be written is dropped.
 */
public final class ActivityRecorder {
    /** Of notable attempts, and of the others. */
    private static final int ATTEMPTS_KEPT = 100;

    private static final long DELAY_MILLIS = 1000;
    private static final long LAST_WRITE_MILLIS = 2000;

    private record Key(String stage, String name) {}

    private static final class Notes {
        final Map<Key, Long> increases = new HashMap<>();
        final List<AttemptSample> samples = new ArrayList<>();
    }

    private Notes notes = new Notes();
    private boolean scheduled;
    private @Nullable Writer writer;

    public synchronized void count(Stage stage, String meter, long increase) {
        if (increase > 0) {
            notes.increases.merge(new Key(stage.id(), meter), increase, Long::sum);
            schedule();
        }
    }

    /** An attempt at calling a service has ended. */
    public void called(Stage stage, long nanos) {
        long micros = TimeUnit.NANOSECONDS.toMicros(nanos);
        int range = 0;
        while (micros / 1000.0 > Meters.CALL_BOUNDS_MILLIS.get(range)) {
            range++;
        }
        count(stage, Meters.callsUpTo(Meters.CALL_BOUNDS_MILLIS.get(range)), 1);
        count(stage, Meters.CALL_MICROS, micros);
    }

    public synchronized void keep(AttemptSample sample) {
        List<AttemptSample> alike = notes.samples.stream()
                .filter(other -> other.notable() == sample.notable())
                .toList();
        if (alike.size() >= ATTEMPTS_KEPT) {
            notes.samples.remove(alike.get(0));
        }
        notes.samples.add(sample);
        schedule();
    }

    /** Until this is called, nothing is written. */
    public synchronized void writeTo(Store store, Plan plan) {
        writer = new Writer(store, plan);
        if (!isEmpty()) {
            schedule();
        }
    }

    /** Writes what is left, unless the store is slow to take it, and nothing after that. */
    public void close() {
        Writer last;
        synchronized (this) {
            last = writer;
            writer = null;
        }
        if (last != null) {
            last.finish();
        }
    }

    private boolean isEmpty() {
        return notes.increases.isEmpty() && notes.samples.isEmpty();
    }

    @SuppressWarnings("FutureReturnValueIgnored") // Whatever goes wrong must not reach the run.
    private void schedule() {
        if (!scheduled && writer != null) {
            scheduled = true;
            writer.thread.schedule(writer, DELAY_MILLIS, TimeUnit.MILLISECONDS);
        }
    }

    private synchronized @Nullable Notes takeNotes() {
        Notes taken = isEmpty() ? null : notes;
        notes = new Notes();
        scheduled = false;
        return taken;
    }

    private final class Writer implements Runnable {
        private final Store store;
        private final Plan plan;
        private final ScheduledThreadPoolExecutor thread = new ScheduledThreadPoolExecutor(1, work -> {
            Thread daemon = new Thread(work, "klaim-recorder");
            daemon.setDaemon(true);
            return daemon;
        });
        private boolean tidied;

        Writer(Store store, Plan plan) {
            this.store = store;
            this.plan = plan;
            thread.setKeepAliveTime(10 * DELAY_MILLIS, TimeUnit.MILLISECONDS);
            thread.allowCoreThreadTimeOut(true);
            thread.setExecuteExistingDelayedTasksAfterShutdownPolicy(false);
        }

        @Override
        public void run() {
            Notes taken = takeNotes();
            if (taken == null) {
                return;
            }
            String program = plan.program();
            List<Activity.Meter> increases = new ArrayList<>();
            taken.increases.forEach(
                    (key, by) -> increases.add(new Activity.Meter(program, key.stage(), key.name(), by)));
            List<Activity.Entry> attempts = taken.samples.stream()
                    .map(sample -> new Activity.Entry(program, sample.notable(), sample.json()))
                    .toList();
            try {
                // The last notes of a run whose program has been removed must leave nothing behind.
                tidied = store.write(transaction ->
                        transaction.catalog().text(program, plan.texts().get(0)).isPresent()
                                && write(transaction.activity(), increases, attempts));
            } catch (StoreException.Outage outage) {
                // The stages report it. Attempts that failed by it are worth keeping, but totals might count twice.
                taken.samples.stream().filter(AttemptSample::notable).forEach(ActivityRecorder.this::keep);
            }
        }

        private boolean write(Activity activity, List<Activity.Meter> increases, List<Activity.Entry> attempts) {
            activity.raise(increases);
            if (!attempts.isEmpty()) {
                activity.add(attempts);
                activity.keepAttempts(plan.program(), ATTEMPTS_KEPT);
            }
            if (!tidied) {
                activity.keepMeters(
                        plan.program(),
                        plan.flows().stream()
                                .flatMap(flow -> flow.stages().stream())
                                .map(Stage::id)
                                .collect(Collectors.toSet()));
            }
            return true;
        }

        void finish() {
            try {
                thread.submit(this).get(LAST_WRITE_MILLIS, TimeUnit.MILLISECONDS);
            } catch (InterruptedException interrupted) {
                Thread.currentThread().interrupt();
            } catch (ExecutionException | TimeoutException lost) {
                // The run's outcome does not depend on it.
            } finally {
                thread.shutdown();
            }
        }
    }
}
