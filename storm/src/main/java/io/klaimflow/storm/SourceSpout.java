package io.klaimflow.storm;

import io.klaimflow.runtime.engine.Feeder;
import java.util.List;
import java.util.Map;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.LockSupport;
import org.apache.storm.ICredentialsListener;
import org.apache.storm.spout.SpoutOutputCollector;
import org.apache.storm.task.TopologyContext;
import org.apache.storm.topology.OutputFieldsDeclarer;
import org.apache.storm.topology.base.BaseRichSpout;
import org.jspecify.annotations.Nullable;

/** Drives the feeder of one lane. A delivery is its own message id, which never leaves this task. */
@SuppressWarnings("NullAway.Init") // Storm calls open first.
final class SourceSpout extends BaseRichSpout implements ICredentialsListener {
    private static final long serialVersionUID = 1;

    /** Storm delivers acks on the thread that pauses, so the pause is short while a batch is in flight. */
    private static final long BUSY_PAUSE_MILLIS = 1;

    private static final long IDLE_PAUSE_MILLIS = 100;

    private final JobHandle job;
    private final int flow;
    private transient @Nullable Map<String, String> credentials;
    private transient JobHandle.Guarded<Feeder> feeder;
    private transient SpoutOutputCollector collector;
    private transient int inFlight;

    SourceSpout(JobHandle job, int flow) {
        this.job = job;
        this.flow = flow;
    }

    @Override
    public void setCredentials(@Nullable Map<String, String> credentials) {
        this.credentials = credentials;
    }

    @Override
    public void open(Map<String, Object> config, TopologyContext context, SpoutOutputCollector collector) {
        this.collector = collector;
        feeder = job.part(
                it -> it.feeder(it.plan().flows().get(flow), context.getThisTaskIndex()),
                new JobHandle.TaskContext(context, credentials, collector));
    }

    @Override
    public void nextTuple() {
        Feeder.Delivery delivery = feeder.call(Feeder::next).orElse(null);
        if (delivery == null) {
            long millis = inFlight > 0 ? BUSY_PAUSE_MILLIS : IDLE_PAUSE_MILLIS;
            if (!feeder.run(it -> it.pause(millis))) {
                LockSupport.parkNanos(TimeUnit.MILLISECONDS.toNanos(millis));
            }
        } else {
            inFlight++;
            collector.emit(List.of(delivery.batch().toBytes()), delivery);
        }
    }

    /** Storm calls this some time before it kills or rebalances a topology, so calls in flight can finish. */
    @Override
    public void deactivate() {
        feeder.run(Feeder::finishInFlight);
    }

    @Override
    public void ack(Object delivery) {
        inFlight--;
        feeder.run(it -> ((Feeder.Delivery) delivery).ack().run());
    }

    @Override
    public void fail(Object delivery) {
        inFlight--;
        feeder.run(it -> ((Feeder.Delivery) delivery).fail().run());
    }

    @Override
    public void declareOutputFields(OutputFieldsDeclarer declarer) {
        declarer.declare(Topology.BATCH);
    }
}
