package io.klaimflow.simulation;

import io.klaimflow.lang.testing.TestSuite;
import io.klaimflow.lang.value.Failure;
import io.klaimflow.lang.value.Value;
import io.klaimflow.runtime.model.Space;
import java.util.List;
import java.util.function.BiConsumer;

/** A topic that a test feeds, and of which it sees what the program has sent. */
record PlayedTopic(FakeTopic topic, TestSuite.StandIn spaces, SimulatedSites sites) {
    void showSent() {
        sites.add(new Space(spaces.sent()), topic.takePublished());
    }

    void feed(BiConsumer<Integer, String> misuseAt) {
        for (List<Value> record : sites.take(new Space(spaces.given()), any -> true)) {
            try {
                topic.append(record.subList(1, record.size()));
            } catch (Failure failure) {
                misuseAt.accept(((Value.Num) record.get(0)).value().intValueExact(), failure.reason());
            }
        }
    }
}
