package io.klaimflow.benchmark.flink;

import java.nio.file.Path;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import javax.sql.XADataSource;
import org.apache.flink.api.common.JobID;
import org.apache.flink.configuration.Configuration;
import org.apache.flink.connector.jdbc.JdbcExactlyOnceOptions;
import org.apache.flink.connector.jdbc.JdbcExecutionOptions;
import org.apache.flink.connector.jdbc.core.datastream.sink.JdbcSink;
import org.apache.flink.runtime.jobmaster.JobResult;
import org.apache.flink.runtime.minicluster.MiniCluster;
import org.apache.flink.runtime.minicluster.MiniClusterConfiguration;
import org.apache.flink.streaming.api.datastream.DataStream;
import org.apache.flink.streaming.api.environment.StreamExecutionEnvironment;
import org.postgresql.xa.PGXADataSource;
import org.slf4j.LoggerFactory;

/**
 * {@code JOB SOURCE_URL TARGET_URL TUPLES FOLDER}: fills the target's {@code s1} exactly once, and prints the seconds from
 * the first tuple to the last commit. The job {@code latency} runs until it is killed.
 *
 * <p>No job's input ends, since the XA sink fails at the second checkpoint after its input has.
 */
public final class Main {
    private static final String LOOPBACK = "127.0.0.1";
    private static final int BATCH_ROWS = 5_000;
    private static final long POLL_MILLIS = 5;

    private Main() {}

    public static void main(String[] arguments) {
        int status = 1;
        try (Connection watcher = DriverManager.getConnection(arguments[2])) {
            System.out.println(run(arguments, watcher));
            status = 0;
        } catch (Exception e) {
            LoggerFactory.getLogger(Main.class).error("no result", e);
        }
        // The cluster's threads would keep the JVM running.
        Runtime.getRuntime().halt(status);
    }

    private static double run(String[] arguments, Connection watcher) throws Exception {
        String target = arguments[2];
        long tuples = Long.parseLong(arguments[3]);
        boolean standing = arguments[0].equals("latency");
        Configuration settings = settings(Path.of(arguments[4]));
        StreamExecutionEnvironment flink = new StreamExecutionEnvironment(settings);
        stream(flink, arguments[0], arguments[1], tuples).map(SinkMeter::note).sinkTo(sink(target));

        MiniCluster cluster = new MiniCluster(new MiniClusterConfiguration.Builder()
                .setConfiguration(settings)
                .setCommonBindAddress(LOOPBACK)
                .withRandomPorts()
                .setNumSlotsPerTaskManager(Chunks.PARALLELISM)
                .build());
        cluster.start();
        JobID job =
                cluster.submitJob(flink.getStreamGraph().getJobGraph()).get().getJobID();
        CompletableFuture<JobResult> failure = cluster.requestJobResult(job);
        while (!failure.isDone() && (standing || SinkMeter.count() < tuples)) {
            Thread.sleep(POLL_MILLIS);
        }
        if (failure.isDone()) {
            throw new IllegalStateException(
                    "the job ended", failure.get().getSerializedThrowable().orElse(null));
        }
        // At once, so that Flink is not charged for waiting until the next one is due.
        cluster.triggerCheckpoint(job).get();
        awaitCommits(watcher);
        return SinkMeter.secondsSinceFirst();
    }

    private static DataStream<String> stream(StreamExecutionEnvironment flink, String job, String source, long tuples) {
        return switch (job) {
            case "emit" -> Chunks.of(flink, tuples).flatMap(new Keys(tuples));
            case "cross" -> Chunks.of(flink, tuples).flatMap(new FirstFields(source));
            case "latency" ->
                flink.setParallelism(1).fromSequence(0, Long.MAX_VALUE - 1).flatMap(new NewRows(source));
            default -> throw new IllegalArgumentException("no job " + job);
        };
    }

    private static Configuration settings(Path folder) {
        return Configuration.fromMap(Map.of(
                "execution.checkpointing.interval",
                "1 s",
                "execution.checkpointing.mode",
                "EXACTLY_ONCE",
                "execution.checkpointing.dir",
                folder.resolve("checkpoints").toUri().toString(),
                "pipeline.object-reuse",
                "true",
                // A run that had to recover is no measurement.
                "restart-strategy.type",
                "none",
                "rest.bind-address",
                LOOPBACK,
                "jobmanager.bind-host",
                LOOPBACK,
                "taskmanager.bind-host",
                LOOPBACK));
    }

    private static JdbcSink<String> sink(String url) {
        return JdbcSink.<String>builder()
                .withQueryStatement(
                        "INSERT INTO space_s1 (tuple) VALUES (?::jsonb)", (insert, tuple) -> insert.setString(1, tuple))
                .withExecutionOptions(JdbcExecutionOptions.builder()
                        .withBatchSize(BATCH_ROWS)
                        .withMaxRetries(0)
                        .build())
                // PostgreSQL has one XA transaction at a time on a connection.
                .buildExactlyOnce(
                        JdbcExactlyOnceOptions.builder()
                                .withTransactionPerConnection(true)
                                .build(),
                        () -> target(url));
    }

    private static XADataSource target(String url) {
        PGXADataSource target = new PGXADataSource();
        target.setUrl(url);
        target.setReWriteBatchedInserts(true);
        return target;
    }

    /** The sink commits after the checkpoint is complete. */
    private static void awaitCommits(Connection target) throws SQLException, InterruptedException {
        try (PreparedStatement query =
                target.prepareStatement("SELECT 1 FROM pg_prepared_xacts WHERE database = current_database()")) {
            while (true) {
                try (ResultSet prepared = query.executeQuery()) {
                    if (!prepared.next()) {
                        return;
                    }
                }
                Thread.sleep(POLL_MILLIS);
            }
        }
    }
}
