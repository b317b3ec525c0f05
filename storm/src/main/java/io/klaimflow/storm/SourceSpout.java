package io.klaimflow.storm;

import io.klaimflow.runtime.engine.Feeder;
import java.util.List;
import java.util.Map;
import org.apache.storm.spout.SpoutOutputCollector;
import org.apache.storm.task.TopologyContext;
import org.apache.storm.topology.OutputFieldsDeclarer;
import org.apache.storm.topology.base.BaseRichSpout;

/** Drives the feeder of one lane. A delivery's ticket is its message id. */
@SuppressWarnings("NullAway.Init") // Storm calls open first.
final class SourceSpout extends BaseRichSpout {
    private static final long serialVersionUID = 1;

    /** Storm brings acks on the thread that pauses, so the pause is short while one is due. */
    private static final long BUSY_PAUSE_MILLIS = 1;

    private static final long IDLE_PAUSE_MILLIS = 100;

    private final JobHandle job;
    private final int flow;
    private transient Feeder feeder;
    private transient SpoutOutputCollector collector;
    private transient int inFlight;

    SourceSpout(JobHandle job, int flow) {
        this.job = job;
        this.flow = flow;
    }

    @Override
    public void open(Map<String, Object> config, TopologyContext context, SpoutOutputCollector collector) {
        this.collector = collector;
        feeder = job.feeder(flow, context.getThisTaskIndex());
    }

    @Override
    public void nextTuple() {
        Feeder.Delivery delivery = feeder.next();
        if (delivery == null) {
            feeder.pause(inFlight > 0 ? BUSY_PAUSE_MILLIS : IDLE_PAUSE_MILLIS);
        } else {
            inFlight++;
            collector.emit(List.of(delivery.batch().toBytes()), delivery.ticket());
        }
    }

    @Override
    public void ack(Object ticket) {
        inFlight--;
        feeder.ack((Long) ticket);
    }

    @Override
    public void fail(Object ticket) {
        inFlight--;
        feeder.fail((Long) ticket);
    }

    @Override
    public void declareOutputFields(OutputFieldsDeclarer declarer) {
        declarer.declare(Topology.BATCH);
    }
}
