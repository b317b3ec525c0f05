package io.klaimflow.connectors.webhook;

import java.time.Duration;
import java.util.LinkedHashSet;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.Executor;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.RejectedExecutionException;
import java.util.concurrent.ScheduledThreadPoolExecutor;
import java.util.concurrent.TimeUnit;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/**
 * Gives each request a thread, within limits on their number, their time and the memory of their bodies. At a limit it ends the request that
 * has waited longest for its sender, so slow senders lose their places to quick ones. An interrupt closes the connection that a thread is blocked on.
 */
final class RequestThreads implements Executor {
    private static final int MOST_REQUESTS = 256;
    private static final long MOST_BYTES = 32L << 20;
    private static final long LONGEST_SECONDS = 30;

    /** A younger request may only have had no processor yet. */
    private static final long GRACE_MILLIS = 250;

    private static final ThreadLocal<Request> CURRENT = new ThreadLocal<>();

    /** Its fields are guarded by the {@link RequestThreads}. */
    private static final class Request {
        @Nullable
        Thread thread;

        final long beganNanos = System.nanoTime();
        long bytes;

        /** Whether it waits for us and not for its sender. */
        boolean isSheltered;
    }

    private final ExecutorService threads = Executors.newCachedThreadPool(RequestThreads::daemon);
    private final ScheduledThreadPoolExecutor deadlines = new ScheduledThreadPoolExecutor(1, RequestThreads::daemon);

    /** Oldest first. */
    private final Set<Request> open = new LinkedHashSet<>();

    private long bytes;

    RequestThreads() {
        deadlines.setRemoveOnCancelPolicy(true);
    }

    private static Thread daemon(Runnable work) {
        Thread thread = new Thread(work, "klaim-webhook");
        thread.setDaemon(true);
        return thread;
    }

    /** If no request has kept us waiting, this holds up the server's one accepting thread, and new senders wait their turn. */
    @Override
    public synchronized void execute(Runnable exchange) {
        while (open.size() >= MOST_REQUESTS
                && !endOldest(request ->
                        TimeUnit.NANOSECONDS.toMillis(System.nanoTime() - request.beganNanos) >= GRACE_MILLIS)) {
            try {
                wait(GRACE_MILLIS);
            } catch (InterruptedException interrupted) {
                Thread.currentThread().interrupt();
                throw new RejectedExecutionException(interrupted);
            }
        }
        Request request = new Request();
        open.add(request);
        threads.execute(() -> serve(request, exchange));
    }

    private void serve(Request request, Runnable exchange) {
        Future<?> deadline = deadlines.schedule(() -> end(request), LONGEST_SECONDS, TimeUnit.SECONDS);
        CURRENT.set(request);
        synchronized (this) {
            request.thread = Thread.currentThread();
            if (!open.contains(request)) {
                request.thread.interrupt();
            }
        }
        try {
            exchange.run();
        } finally {
            deadline.cancel(false);
            CURRENT.remove();
            synchronized (this) {
                request.thread = null;
                end(request);
            }
        }
    }

    /** Counts memory for the calling thread's request, and says whether there is room. */
    synchronized boolean reserve(int more) {
        Request own = Objects.requireNonNull(CURRENT.get());
        if (!open.contains(own)) {
            return false;
        }
        own.bytes += more;
        bytes += more;
        while (bytes > MOST_BYTES) {
            if (!endOldest(request -> request.bytes > 0 && !request.equals(own))) {
                return false;
            }
        }
        return true;
    }

    /** Says whether the calling thread's request waits for us from now on, and so is not to make room for others. */
    synchronized void shelter(boolean isSheltered) {
        Objects.requireNonNull(CURRENT.get()).isSheltered = isSheltered;
        notifyAll();
    }

    private boolean endOldest(Predicate<Request> helps) {
        Optional<Request> oldest = open.stream()
                .filter(request -> !request.isSheltered && helps.test(request))
                .findFirst();
        oldest.ifPresent(this::end);
        return oldest.isPresent();
    }

    private synchronized void end(Request request) {
        if (open.remove(request)) {
            bytes -= request.bytes;
            if (request.thread != null) {
                request.thread.interrupt();
            }
            notifyAll();
        }
    }

    /** Waits a moment for the requests that are being committed. */
    synchronized void awaitSheltered(Duration patience) {
        long end = System.nanoTime() + patience.toNanos();
        try {
            while (open.stream().anyMatch(request -> request.isSheltered) && end - System.nanoTime() > 0) {
                TimeUnit.NANOSECONDS.timedWait(this, end - System.nanoTime());
            }
        } catch (InterruptedException interrupted) {
            Thread.currentThread().interrupt();
        }
    }

    void close() {
        threads.shutdownNow();
        deadlines.shutdownNow();
    }
}
