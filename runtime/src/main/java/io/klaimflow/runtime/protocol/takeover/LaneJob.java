package io.klaimflow.runtime.protocol.takeover;

import io.klaimflow.runtime.engine.Feeder;
import io.klaimflow.runtime.engine.Job;
import io.klaimflow.runtime.engine.Worker;
import io.klaimflow.runtime.plan.Flow;
import io.klaimflow.runtime.plan.Plan;
import io.klaimflow.runtime.protocol.batch.LaneFeeder;
import io.klaimflow.runtime.protocol.batch.LaneFinisher;
import io.klaimflow.runtime.protocol.batch.ReplyResumer;
import io.klaimflow.runtime.protocol.batch.StageWorker;
import io.klaimflow.runtime.protocol.call.CallDispatcher;
import io.klaimflow.runtime.protocol.lane.Deployment;
import io.klaimflow.runtime.protocol.lane.Lane;
import io.klaimflow.runtime.protocol.lane.RunContext;
import io.klaimflow.runtime.site.Sites;
import io.klaimflow.runtime.store.Store;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/** A plan in force, for an engine to carry. */
public final class LaneJob implements Job {
    private static final long FINISHING_MILLIS = 2000;

    private final List<Lane> lanes;
    private final RunContext context;
    private final HistoryUpkeep upkeep;

    /** By flow. They outlive the engine's feeders, since what they have in flight cannot simply be replayed. */
    private final Map<String, CallDispatcher> callers = new LinkedHashMap<>();

    public LaneJob(List<Lane> lanes, RunContext context) {
        this.lanes = lanes;
        this.context = context;
        this.upkeep = new HistoryUpkeep(lanes.get(0).deployment(), context);
        for (Lane lane : lanes) {
            if (lane.flow().kind() == Flow.Kind.CALLS) {
                callers.put(lane.flow().id(), new CallDispatcher(lane, context, ReplyResumer.of(lane, lanes, context)));
            }
        }
    }

    /** Starts the heartbeat of a cluster's worker. It ends with the process. */
    public LaneJob beating() {
        Deployment deployment = lanes.get(0).deployment();
        Heartbeat heartbeat =
                new Heartbeat(plan().program(), deployment.texts().newest().id(), context, true);
        heartbeat.start(deployment.store(Sites.DEFAULT));
        watchStores();
        return this;
    }

    /** Has others' writes wake the lanes. */
    public List<Store.Watch> watchStores() {
        return lanes.stream()
                .map(Lane::source)
                .distinct()
                .map(store -> store.watch(context.supervisor()::signalWork))
                .toList();
    }

    /** From now on, what the stages do is noted in the default store, and old histories are removed. */
    public LaneJob recorded() {
        context.recorder().writeTo(lanes.get(0).deployment().store(Sites.DEFAULT), plan());
        upkeep.start();
        return this;
    }

    /** Removes all histories that are too old. */
    public void pruneHistories() {
        upkeep.finish();
    }

    @Override
    public Plan plan() {
        return lanes.get(0).deployment().plan();
    }

    @Override
    public Feeder feeder(Flow flow, int lane) {
        CallDispatcher caller = callers.get(flow.id());
        return caller != null ? caller : new LaneFeeder(lane(flow, lane), context);
    }

    @Override
    public Worker worker(Flow flow, int stage, int lane) {
        return new StageWorker(lane(flow, lane), stage, context);
    }

    @Override
    public void abort(Throwable cause) {
        context.supervisor().abort(cause);
    }

    /** After the engine has stopped: ends the batches and the calls that are in flight, and the turns that end soon. */
    public void finish() {
        callers.values().forEach(CallDispatcher::finishInFlight);
        long deadline = context.environment().elapsedMillis() + FINISHING_MILLIS;
        lanes.forEach(lane -> new LaneFinisher(lane, context)
                .finish(() -> context.environment().elapsedMillis() < deadline));
    }

    private Lane lane(Flow flow, int number) {
        return lanes.stream()
                .filter(lane -> lane.flow().id().equals(flow.id()) && lane.number() == number)
                .findFirst()
                .orElseThrow();
    }
}
