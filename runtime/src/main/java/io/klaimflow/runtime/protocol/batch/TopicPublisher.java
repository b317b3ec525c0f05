package io.klaimflow.runtime.protocol.batch;

import io.klaimflow.lang.value.Value;
import io.klaimflow.runtime.engine.Batch;
import io.klaimflow.runtime.instance.Instance;
import io.klaimflow.runtime.plan.Stage;
import io.klaimflow.runtime.protocol.lane.Lane;
import io.klaimflow.runtime.protocol.restore.WrittenMarks;
import io.klaimflow.runtime.protocol.trace.FaultInjector;
import io.klaimflow.runtime.site.Topic;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/**
 * The part of a stage that writes to a topic. It comes before the stage's transaction and has progress of its own, the
 * writer's mark, which commits with the records. The tuples were journalled by the stage before, so a replay has the same
 * ones, and the mark tells it that they are there already.
 */
final class TopicPublisher {
    private final Lane lane;
    private final Stage stage;
    private final WrittenMarks marks;

    /** Null until the store has a note of it. */
    private @Nullable String marksId;

    private TopicPublisher(Lane lane, Stage stage, String locality) {
        this.lane = lane;
        this.stage = stage;
        this.marks = WrittenMarks.of(lane.deployment(), locality);
    }

    static Optional<TopicPublisher> of(Lane lane, Stage stage) {
        return Optional.ofNullable(stage.topic()).map(locality -> new TopicPublisher(lane, stage, locality));
    }

    /** Gives the refusals by their instance's order, or nothing if the mark is at another batch. */
    Optional<Map<Integer, String>> publish(Batch batch, StageInput input, FaultInjector.Pass faults) {
        List<List<Value>> tuples = new ArrayList<>();
        for (int nth = 0; nth < input.total(); nth++) {
            Instance instance = input.own(nth);
            faults.reach(instance.text, instance.step, instance.order);
            tuples.add(instance.state.operands());
        }
        requireMarks();
        Topic.Mark mark = marks.topic().publish(lane.topicWriter(stage), batch.txid(), batch.token(), tuples);
        faults.zone();
        return mark.txid() == batch.txid() && mark.token() == batch.token()
                ? Optional.of(mark.refused().entrySet().stream()
                        .collect(Collectors.toMap(refusal -> input.own(refusal.getKey()).order, Map.Entry::getValue)))
                : Optional.empty();
    }

    private void requireMarks() {
        if (marksId == null) {
            String prepared = marks.prepare();
            marks.note(prepared);
            marksId = prepared;
        } else {
            marks.require(marksId);
        }
    }
}
