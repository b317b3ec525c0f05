/** Kafka topics, read from positions that the runtime keeps and written in Kafka's own transactions. */
@NullMarked
package io.klaimflow.kafka;

import org.jspecify.annotations.NullMarked;
