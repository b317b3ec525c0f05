/** Kafka topics, read from positions that the runtime keeps and written in Kafka's own transactions. It may use the runtime and Kafka's clients. */
@NullMarked
package io.klaimflow.kafka;

import org.jspecify.annotations.NullMarked;
