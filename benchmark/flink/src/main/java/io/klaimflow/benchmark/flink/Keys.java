package io.klaimflow.benchmark.flink;

import org.apache.flink.api.common.functions.FlatMapFunction;
import org.apache.flink.util.Collector;

/** Generates a chunk's tuples. */
record Keys(long last) implements FlatMapFunction<Long, String> {
    @Override
    public void flatMap(Long first, Collector<String> tuples) {
        for (long i = first; i < first + Chunks.LENGTH && i <= last; i++) {
            tuples.collect("[\"key" + i + "\"," + i + "]");
        }
    }
}
