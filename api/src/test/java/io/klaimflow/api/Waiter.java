package io.klaimflow.api;

import java.time.Duration;
import java.util.Set;
import java.util.concurrent.Callable;
import java.util.concurrent.FutureTask;

/** A call on another thread, which has got as far as waiting. */
record Waiter<T>(Thread thread, FutureTask<T> result) {
    static final Duration LONG = Duration.ofMinutes(5);

    static <T> Waiter<T> in(Callable<T> call) throws InterruptedException {
        FutureTask<T> result = new FutureTask<>(call);
        Thread thread = new Thread(result);
        thread.start();
        while (!Set.of(Thread.State.WAITING, Thread.State.TIMED_WAITING, Thread.State.TERMINATED)
                .contains(thread.getState())) {
            Thread.sleep(1);
        }
        return new Waiter<>(thread, result);
    }
}
