package io.klaimflow.cluster;

import java.time.Duration;
import java.util.concurrent.Callable;

final class Await {
    /** Generous, since only a failure waits this long. */
    static final Duration PATIENCE = Duration.ofMinutes(Long.getLong("cluster.patience.minutes", 3));

    private Await() {}

    /** A condition that throws does not hold yet, since the test keeps restarting what it asks. */
    static void until(String what, Callable<Boolean> condition) throws InterruptedException {
        long deadline = System.nanoTime() + PATIENCE.toNanos();
        Exception last = null;
        while (System.nanoTime() - deadline < 0) {
            try {
                if (condition.call()) {
                    return;
                }
            } catch (Exception e) {
                last = e;
            }
            Thread.sleep(200);
        }
        throw new AssertionError("waited in vain until " + what, last);
    }
}
