package io.klaimflow.benchmark.flink;

import org.apache.flink.api.common.typeinfo.Types;
import org.apache.flink.streaming.api.datastream.DataStream;
import org.apache.flink.streaming.api.environment.StreamExecutionEnvironment;
import org.apache.flink.util.Collector;

/** A replayable source of runs of numbers, each given by its first. After the last it stays open, and gives no more. */
final class Chunks {
    static final int PARALLELISM = 2;
    static final int LENGTH = 5_000;

    /** Flink gives each task an equal share of a sequence. */
    private static final long SHARE = 1L << 40;

    private static final long IDLE_MILLIS = 2;

    private Chunks() {}

    static DataStream<Long> of(StreamExecutionEnvironment flink, long last) {
        return flink.setParallelism(PARALLELISM)
                .fromSequence(0, PARALLELISM * SHARE - 1)
                .flatMap(
                        (Long tick, Collector<Long> chunks) -> {
                            long first = (tick % SHARE * PARALLELISM + tick / SHARE) * LENGTH + 1;
                            if (first <= last) {
                                chunks.collect(first);
                            } else {
                                Thread.sleep(IDLE_MILLIS);
                            }
                        },
                        Types.LONG);
    }
}
