package io.klaimflow.runtime.protocol.lane;

import io.klaimflow.runtime.error.RunFailure;
import io.klaimflow.runtime.protocol.trace.Observer;
import io.klaimflow.runtime.store.StoreException;
import io.klaimflow.runtime.transaction.EffectListener;
import java.util.HashSet;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicLong;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.BooleanSupplier;
import org.jspecify.annotations.Nullable;

/** What the threads of one run share: whether it has ended and why, and a signal that each commit gives. */
public final class Supervisor {
    private final Observer observer;
    private final Set<String> outages = ConcurrentHashMap.newKeySet();
    private final AtomicReference<@Nullable Throwable> failure = new AtomicReference<>();
    private final CountDownLatch ended = new CountDownLatch(1);
    private final AtomicLong outageCount = new AtomicLong();
    private final Set<String> pausedSites = new HashSet<>();
    private long signals;

    private final EffectListener listener;

    public Supervisor(Observer observer) {
        this(observer, EffectListener.NONE);
    }

    public Supervisor(Observer observer, EffectListener listener) {
        this.listener = listener;
        this.observer = observer;
    }

    public Observer observer() {
        return observer;
    }

    public EffectListener listener() {
        return listener;
    }

    public void stop() {
        ended.countDown();
        signalWork();
    }

    public void abort(Throwable cause) {
        failure.compareAndSet(null, cause);
        stop();
    }

    public Optional<Throwable> failure() {
        return Optional.ofNullable(failure.get());
    }

    /** Throws what the run was aborted with, if it was. */
    public void rethrowFailure() {
        RunFailure.rethrow(failure.get());
    }

    /** Waits for the run to be stopped or aborted, and says whether it has been. */
    public boolean awaitEnd(long millis) {
        try {
            return ended.await(millis, TimeUnit.MILLISECONDS);
        } catch (InterruptedException interrupted) {
            Thread.currentThread().interrupt();
            return true;
        }
    }

    /** Tells the user of an outage, once for as long as it lasts. */
    public void report(StoreException.Outage outage) {
        outageCount.incrementAndGet();
        String message = String.valueOf(outage.getMessage());
        if (outages.add(message)) {
            observer.notice(message + "; trying again");
        }
    }

    public long outageCount() {
        return outageCount.get();
    }

    /** Tells the user when a pause first holds work back, and when it no longer does. */
    void sawPause(String program, String site, boolean paused) {
        synchronized (pausedSites) {
            if (paused && pausedSites.add(site) && pausedSites.size() == 1) {
                observer.notice(program + " is paused, and has work to do; waiting for 'klaim resume " + program + "'");
            } else if (!paused && pausedSites.remove(site) && pausedSites.isEmpty()) {
                observer.notice(program + " is resumed");
            }
        }
    }

    public void recovered() {
        outages.clear();
    }

    /** Says that some flow may have work now. It is a hint: all flows poll too. */
    public synchronized void signalWork() {
        signals++;
        notifyAll();
    }

    /** Wakes the threads that wait, so that each looks at its own condition. Unlike {@link #signalWork}, it sends none to its store. */
    public synchronized void wakeThreads() {
        notifyAll();
    }

    public synchronized long signals() {
        return signals;
    }

    @SuppressWarnings("WaitNotInLoop") // Waking early costs one poll.
    public synchronized void awaitSignal(long seenSignals, long millis, BooleanSupplier unless) {
        try {
            if (signals == seenSignals && !unless.getAsBoolean() && millis > 0) {
                wait(millis);
            }
        } catch (InterruptedException interrupted) {
            Thread.currentThread().interrupt();
        }
    }
}
