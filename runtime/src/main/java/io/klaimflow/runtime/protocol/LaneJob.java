package io.klaimflow.runtime.protocol;

import io.klaimflow.runtime.engine.Feeder;
import io.klaimflow.runtime.engine.Job;
import io.klaimflow.runtime.engine.Worker;
import io.klaimflow.runtime.plan.Flow;
import io.klaimflow.runtime.plan.Plan;
import java.util.List;

/** A plan in force, for an engine to carry. */
public record LaneJob(List<Lane> lanes, Context context) implements Job {
    @Override
    public Plan plan() {
        return lanes.get(0).deployment().plan();
    }

    @Override
    public Feeder feeder(Flow flow, int lane) {
        return new LaneFeeder(lane(flow, lane), context);
    }

    @Override
    public Worker worker(Flow flow, int stage, int lane) {
        return new StageWorker(lane(flow, lane), stage, context);
    }

    @Override
    public void abort(Throwable cause) {
        context.supervisor().abort(cause);
    }

    private Lane lane(Flow flow, int number) {
        return lanes.stream()
                .filter(lane -> lane.flow().id().equals(flow.id()) && lane.number() == number)
                .findFirst()
                .orElseThrow();
    }
}
