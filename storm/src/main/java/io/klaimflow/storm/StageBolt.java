package io.klaimflow.storm;

import io.klaimflow.runtime.engine.Batch;
import io.klaimflow.runtime.engine.Worker;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import org.apache.storm.Config;
import org.apache.storm.ICredentialsListener;
import org.apache.storm.task.OutputCollector;
import org.apache.storm.task.TopologyContext;
import org.apache.storm.topology.OutputFieldsDeclarer;
import org.apache.storm.topology.base.BaseRichBolt;
import org.apache.storm.tuple.Tuple;
import org.apache.storm.utils.TupleUtils;
import org.jspecify.annotations.Nullable;

/**
 * Drives the worker of one lane of one stage. The worker has a thread of its own, which leaves Storm's free to say on
 * each tick that the batches here are not lost. If it did not, a slow stage would be buried under replays.
 */
@SuppressWarnings("NullAway.Init") // Storm calls prepare first.
final class StageBolt extends BaseRichBolt implements ICredentialsListener {
    private static final long serialVersionUID = 1;

    private final JobHandle job;
    private final int flow;
    private final int stage;
    private final boolean last;
    private transient @Nullable Map<String, String> credentials;
    private transient JobHandle.Guarded<Worker> worker;
    private transient ExecutorService workerThread;
    private transient OutputCollector collector;

    /** The batch that is being worked on, then those that wait for their turn. */
    private transient Deque<Tuple> held;

    StageBolt(JobHandle job, int flow, int stage, boolean last) {
        this.job = job;
        this.flow = flow;
        this.stage = stage;
        this.last = last;
    }

    @Override
    public void setCredentials(@Nullable Map<String, String> credentials) {
        this.credentials = credentials;
    }

    @Override
    public void prepare(Map<String, Object> config, TopologyContext context, OutputCollector collector) {
        this.collector = collector;
        held = new ArrayDeque<>();
        worker = job.part(
                it -> it.worker(it.plan().flows().get(flow), stage, context.getThisTaskIndex()),
                new JobHandle.TaskContext(context, credentials, collector));
        String name = "stage-" + context.getThisComponentId() + "-lane-" + context.getThisTaskIndex();
        workerThread = Executors.newSingleThreadExecutor(work -> new Thread(work, name));
    }

    @Override
    public synchronized void execute(Tuple input) {
        if (TupleUtils.isTick(input)) {
            held.forEach(collector::resetTimeout);
        } else {
            held.addLast(input);
            workerThread.execute(() -> {
                Batch batch = Batch.fromBytes(input.getBinary(0));
                finish(worker.call(it -> it.process(batch)).orElse(null));
            });
        }
    }

    private synchronized void finish(@Nullable Batch output) {
        Tuple input = held.removeFirst();
        if (output == null) {
            collector.fail(input);
            return;
        }
        if (!last) {
            collector.emit(input, List.of(output.toBytes()));
        }
        collector.ack(input);
    }

    @Override
    public void cleanup() {
        workerThread.shutdownNow();
    }

    @Override
    public Map<String, Object> getComponentConfiguration() {
        return Map.of(Config.TOPOLOGY_TICK_TUPLE_FREQ_SECS, 1);
    }

    @Override
    public void declareOutputFields(OutputFieldsDeclarer declarer) {
        declarer.declare(Topology.BATCH);
    }
}
