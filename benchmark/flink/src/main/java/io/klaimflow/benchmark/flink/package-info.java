/** Emit, cross and latency on Flink. */
@NullMarked
package io.klaimflow.benchmark.flink;

import org.jspecify.annotations.NullMarked;
