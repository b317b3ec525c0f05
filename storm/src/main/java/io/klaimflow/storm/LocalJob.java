package io.klaimflow.storm;

import io.klaimflow.runtime.engine.Job;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicLong;
import java.util.concurrent.locks.ReadWriteLock;
import java.util.concurrent.locks.ReentrantReadWriteLock;
import java.util.function.Function;
import org.apache.storm.spout.SpoutOutputCollector;
import org.jspecify.annotations.Nullable;

/**
 * A job of this process, as the embedded cluster's components reach it. Storm stops its threads late and ends the
 * process when one of them throws, so every call passes a gate: once that is closed, calls do nothing, and what a call
 * throws aborts the job.
 */
final class LocalJob {
    private static final Map<String, LocalJob> OPEN = new ConcurrentHashMap<>();
    private static final AtomicLong OPENED = new AtomicLong();
    private static final long MAX_LAUNCH_SECONDS = 60;

    private final String name = "klaim-" + OPENED.incrementAndGet();
    private final Job job;
    private final ReadWriteLock gate = new ReentrantReadWriteLock();
    private final CompletableFuture<@Nullable Void> launchEnded = new CompletableFuture<>();

    private LocalJob(Job job) {
        this.job = job;
    }

    static LocalJob open(Job job) {
        LocalJob local = new LocalJob(job);
        OPEN.put(local.name, local);
        return local;
    }

    /** The cluster that all open jobs share cannot go on. */
    static void abortAll(Throwable cause) {
        for (LocalJob local : OPEN.values()) {
            local.job.abort(cause);
            local.launchEnded.complete(null);
        }
    }

    /** Unique in this process. */
    String name() {
        return name;
    }

    JobHandle handle() {
        return new Handle(name);
    }

    /** Waits until Storm has opened a spout, or has failed, even if interrupted. A launch that hangs is given up on. */
    void awaitLaunch() {
        launchEnded
                .completeOnTimeout(null, MAX_LAUNCH_SECONDS, TimeUnit.SECONDS)
                .join();
    }

    /** Returns when the calls that had passed the gate have ended. */
    @SuppressWarnings("LockNotBeforeTry") // Nothing runs under the lock: getting it is the wait.
    void close() {
        OPEN.remove(name);
        gate.writeLock().lock();
        gate.writeLock().unlock();
    }

    private <T> Optional<T> call(Function<Job, @Nullable T> action) {
        gate.readLock().lock();
        try {
            return OPEN.containsKey(name) ? Optional.ofNullable(action.apply(job)) : Optional.empty();
        } catch (RuntimeException | Error e) {
            job.abort(e);
            return Optional.empty();
        } finally {
            gate.readLock().unlock();
        }
    }

    private record Handle(String name) implements JobHandle {
        @Override
        public <T> Guarded<T> part(Function<Job, T> maker, TaskContext task) {
            Optional<T> part = call(maker);
            if (task.errors() instanceof SpoutOutputCollector) {
                Optional.ofNullable(OPEN.get(name)).ifPresent(local -> local.launchEnded.complete(null));
            }
            return new Gated<>(this, part);
        }

        <T> Optional<T> call(Function<Job, @Nullable T> action) {
            return Optional.ofNullable(OPEN.get(name)).flatMap(local -> local.call(action));
        }
    }

    /** @param target empty if the job had already ended when Storm started the task */
    private record Gated<T>(Handle handle, Optional<T> target) implements JobHandle.Guarded<T> {
        @Override
        public <R> Optional<R> call(Function<T, @Nullable R> action) {
            return target.flatMap(it -> handle.call(job -> action.apply(it)));
        }
    }
}
