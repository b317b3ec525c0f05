package io.klaimflow.sql.postgres;

import io.klaimflow.sql.dialect.Session;
import java.util.concurrent.TimeUnit;

/** A server's time. It asks once a second at most, and counts on from the answer. */
final class ServerClock {
    private static final long TRUST_NANOS = TimeUnit.SECONDS.toNanos(1);

    private record Reading(long millis, long atNanos) {}

    private volatile Reading last = new Reading(0, System.nanoTime() - TRUST_NANOS);

    long nowMillis(Session session) {
        Reading reading = last;
        if (System.nanoTime() - reading.atNanos() >= TRUST_NANOS) {
            long millis = session.singleLong("SELECT (extract(epoch FROM clock_timestamp()) * 1000)::bigint");
            reading = new Reading(millis, System.nanoTime());
            last = reading;
        }
        return reading.millis() + TimeUnit.NANOSECONDS.toMillis(System.nanoTime() - reading.atNanos());
    }
}
