package io.klaimflow.storm;

import io.klaimflow.runtime.engine.Feeder;
import java.util.List;
import java.util.Map;
import org.apache.storm.ICredentialsListener;
import org.apache.storm.spout.SpoutOutputCollector;
import org.apache.storm.task.TopologyContext;
import org.apache.storm.topology.OutputFieldsDeclarer;
import org.apache.storm.topology.base.BaseRichSpout;
import org.jspecify.annotations.Nullable;

/** Drives the feeder of one lane. A delivery's id is its message id. */
@SuppressWarnings("NullAway.Init") // Storm calls open first.
final class SourceSpout extends BaseRichSpout implements ICredentialsListener {
    private static final long serialVersionUID = 1;

    /** Storm brings acks on the thread that pauses, so the pause is short while one is due. */
    private static final long BUSY_PAUSE_MILLIS = 1;

    private static final long IDLE_PAUSE_MILLIS = 100;

    private final JobHandle job;
    private final int flow;
    private transient @Nullable Map<String, String> credentials;
    private transient Feeder feeder;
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
        feeder = job.feeder(flow, context.getThisTaskIndex(), new Task(context, credentials, collector));
    }

    @Override
    public void nextTuple() {
        Feeder.Delivery delivery = feeder.next();
        if (delivery == null) {
            feeder.pause(inFlight > 0 ? BUSY_PAUSE_MILLIS : IDLE_PAUSE_MILLIS);
        } else {
            inFlight++;
            collector.emit(List.of(delivery.batch().toBytes()), delivery.deliveryId());
        }
    }

    /** Storm says so before it ends or moves a topology, and then leaves it some time. */
    @Override
    public void deactivate() {
        feeder.finishInFlight();
    }

    @Override
    public void ack(Object deliveryId) {
        inFlight--;
        feeder.ack((Long) deliveryId);
    }

    @Override
    public void fail(Object deliveryId) {
        inFlight--;
        feeder.fail((Long) deliveryId);
    }

    @Override
    public void declareOutputFields(OutputFieldsDeclarer declarer) {
        declarer.declare(Topology.BATCH);
    }
}
