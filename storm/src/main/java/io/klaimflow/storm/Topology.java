package io.klaimflow.storm;

import io.klaimflow.runtime.plan.Plan;
import io.klaimflow.runtime.plan.Stage;
import java.time.Duration;
import java.util.List;
import org.apache.storm.Config;
import org.apache.storm.generated.StormTopology;
import org.apache.storm.policy.WaitStrategyPark;
import org.apache.storm.topology.TopologyBuilder;
import org.apache.storm.tuple.Fields;

/** A plan in Storm's terms: for each flow a spout and a chain of bolts, each with one task for each lane. */
final class Topology {
    /** A Storm tuple is one whole batch, as bytes. */
    static final Fields BATCH = new Fields("batch");

    private Topology() {}

    static StormTopology of(Plan plan, JobHandle job) {
        TopologyBuilder builder = new TopologyBuilder();
        for (int flow = 0; flow < plan.flows().size(); flow++) {
            List<Stage> stages = plan.flows().get(flow).stages();
            int lanes = plan.flows().get(flow).lanes();
            builder.setSpout(stages.get(0).id(), new SourceSpout(job, flow), lanes)
                    .setNumTasks(lanes);
            for (int stage = 1; stage < stages.size(); stage++) {
                boolean last = stage == stages.size() - 1;
                builder.setBolt(stages.get(stage).id(), new StageBolt(job, flow, stage, last), lanes)
                        .setNumTasks(lanes)
                        .customGrouping(stages.get(stage - 1).id(), new SameLane());
            }
        }
        return builder.createTopology();
    }

    static Config config(Duration messageTimeout) {
        Config config = new Config();
        config.setNumAckers(1);
        config.setMessageTimeoutSecs((int) messageTimeout.toSeconds());
        config.put(Config.TOPOLOGY_ENABLE_MESSAGE_TIMEOUTS, true);
        config.put(Config.TOPOLOGY_DISABLE_LOADAWARE_MESSAGING, true);
        // A feeder keeps only a few batches in flight.
        config.put(Config.TOPOLOGY_EXECUTOR_RECEIVE_BUFFER_SIZE, 1024);
        // A spout waits in its feeder, which knows when there is work.
        config.put(Config.TOPOLOGY_SPOUT_WAIT_STRATEGY, WaitStrategyPark.class.getName());
        config.put(Config.TOPOLOGY_SPOUT_WAIT_PARK_MICROSEC, 0);
        // An idle bolt polls its queue: briefly at full speed, then rarely enough to leave the processor alone.
        config.put(Config.TOPOLOGY_BOLT_WAIT_PROGRESSIVE_LEVEL2_COUNT, 50);
        config.put(Config.TOPOLOGY_BOLT_WAIT_PROGRESSIVE_LEVEL3_SLEEP_MILLIS, 4);
        return config;
    }
}
