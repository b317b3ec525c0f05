package io.klaimflow.kafka;

import org.apache.kafka.clients.admin.TopicDescription;
import org.apache.kafka.common.Uuid;

/** Tells a topic from a later one of the same name. Brokers before Kafka 2.8 have no ids, and give each topic one when they are upgraded. */
record TopicId(String text) {
    static final TopicId UNKNOWN = new TopicId(Uuid.ZERO_UUID.toString());

    static TopicId of(TopicDescription topic) {
        return new TopicId(topic.topicId().toString());
    }

    boolean mayBe(TopicId other) {
        return equals(other) || equals(UNKNOWN) || other.equals(UNKNOWN);
    }

    TopicId orElse(TopicId other) {
        return equals(UNKNOWN) ? other : this;
    }
}
