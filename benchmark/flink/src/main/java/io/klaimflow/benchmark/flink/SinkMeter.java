package io.klaimflow.benchmark.flink;

import java.util.concurrent.atomic.AtomicLong;
import java.util.concurrent.atomic.LongAdder;

/** The tuples that have reached the sink. The cluster is in this JVM, so its tasks share this class. */
final class SinkMeter {
    private static final AtomicLong FIRST_NANOS = new AtomicLong();
    private static final LongAdder COUNT = new LongAdder();

    private SinkMeter() {}

    static String note(String tuple) {
        if (FIRST_NANOS.get() == 0) {
            FIRST_NANOS.compareAndSet(0, System.nanoTime());
        }
        COUNT.increment();
        return tuple;
    }

    static long count() {
        return COUNT.sum();
    }

    static double secondsSinceFirst() {
        return (System.nanoTime() - FIRST_NANOS.get()) / 1e9;
    }
}
