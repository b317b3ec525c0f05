package io.klaimflow.api.internal;

import io.klaimflow.api.OutageException;
import java.time.Duration;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.ReadWriteLock;
import java.util.concurrent.locks.ReentrantReadWriteLock;
import java.util.function.BooleanSupplier;
import java.util.function.Supplier;

/** The time for which a client is open. Work is kept within it, because sites that are used after closing would open again. */
public final class Lifetime {
    private static final long FIRST_PAUSE_NANOS = TimeUnit.MILLISECONDS.toNanos(2);
    private static final long LONGEST_PAUSE_NANOS = TimeUnit.MILLISECONDS.toNanos(100);

    private final ReadWriteLock work = new ReentrantReadWriteLock();
    private final CountDownLatch ended = new CountDownLatch(1);

    void requireOpen() {
        if (ended.getCount() == 0) {
            throw closed();
        }
    }

    static IllegalStateException closed() {
        return new IllegalStateException("this Klaimflow has been closed");
    }

    /** Runs the work, and throws the API's exceptions in place of the runtime's. */
    <T> T call(Supplier<T> call) {
        work.readLock().lock();
        try {
            requireOpen();
            return ApiFailures.translating(call);
        } finally {
            work.readLock().unlock();
        }
    }

    void run(Runnable action) {
        call(() -> {
            action.run();
            return true;
        });
    }

    /** Makes an attempt, and more at growing intervals until one succeeds. Says whether one did in time. */
    public boolean repeat(BooleanSupplier attempt, Duration timeout) throws InterruptedException {
        long startNanos = System.nanoTime();
        long timeoutNanos = Math.max(0, TimeUnit.NANOSECONDS.convert(timeout));
        for (long pauseNanos = FIRST_PAUSE_NANOS; !interruptibly(attempt); ) {
            long leftNanos = timeoutNanos - (System.nanoTime() - startNanos);
            if (leftNanos <= 0) {
                return false;
            }
            // If the client is closed meanwhile, the next attempt says so.
            var unused = ended.await(Math.min(pauseNanos, leftNanos), TimeUnit.NANOSECONDS);
            pauseNanos = Math.min(2 * pauseNanos, LONGEST_PAUSE_NANOS);
        }
        return true;
    }

    /** Stores report an interrupt as an outage. */
    private boolean interruptibly(BooleanSupplier attempt) throws InterruptedException {
        try {
            return call(attempt::getAsBoolean);
        } catch (OutageException e) {
            if (Thread.interrupted()) {
                throw (InterruptedException) new InterruptedException().initCause(e);
            }
            throw e;
        }
    }

    /** Lets no more work begin, waits for what has, and then cleans up. */
    void end(Runnable cleanUp) {
        ended.countDown();
        work.writeLock().lock();
        try {
            cleanUp.run();
        } finally {
            work.writeLock().unlock();
        }
    }
}
