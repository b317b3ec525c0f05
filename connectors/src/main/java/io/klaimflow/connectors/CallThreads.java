package io.klaimflow.connectors;

import io.klaimflow.lang.value.Terminals;
import io.klaimflow.lang.value.Values;
import io.klaimflow.runtime.site.Service;
import io.klaimflow.runtime.site.ServiceSettings;
import io.klaimflow.runtime.site.SiteSettings;
import java.time.Duration;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import java.util.function.Function;
import java.util.function.Supplier;

/** Runs each attempt of one service on a thread of its own, and ends it in time. */
public final class CallThreads implements AutoCloseable {
    private static final int MAX_CAUSE_CHARS = 300;

    private final Duration timeout;
    private final ExecutorService threads;

    public CallThreads(SiteSettings site, ClassLoader classes) {
        this.timeout = ServiceSettings.timeout(site);
        this.threads = Executors.newCachedThreadPool(work -> {
            Thread thread = new Thread(work, "klaim-call-" + site.locality());
            thread.setDaemon(true);
            thread.setContextClassLoader(classes);
            return thread;
        });
    }

    /** Text from outside, made fit to be an outcome's cause. */
    public static String cause(String text) {
        return Terminals.harmless(Values.clip(text, MAX_CAUSE_CHARS));
    }

    /**
     * Starts the attempt, and interrupts it if it outlasts the timeout.
     *
     * @param late gives the outcome in that case, from its cause
     */
    public CompletableFuture<Service.Outcome> start(
            Supplier<Service.Outcome> attempt, Function<String, Service.Outcome> late) {
        CompletableFuture<Service.Outcome> outcome = new CompletableFuture<>();
        Future<?> running = threads.submit(() -> {
            try {
                outcome.complete(attempt.get());
            } catch (RuntimeException | Error fatal) {
                outcome.completeExceptionally(fatal);
            }
        });
        return outcome.orTimeout(timeout.toMillis(), TimeUnit.MILLISECONDS).exceptionally(failure -> {
            if (!(failure instanceof TimeoutException)) {
                throw new CompletionException(failure);
            }
            Service.Outcome timedOut = late.apply("no reply within the timeout of " + spell(timeout));
            running.cancel(true);
            return timedOut;
        });
    }

    private static String spell(Duration duration) {
        return duration.toMillisPart() == 0 ? duration.toSeconds() + "s" : duration.toMillis() + "ms";
    }

    @Override
    public void close() {
        threads.shutdownNow();
    }
}
