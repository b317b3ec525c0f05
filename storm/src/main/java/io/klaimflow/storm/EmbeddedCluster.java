package io.klaimflow.storm;

import io.klaimflow.runtime.engine.Engine;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.Collection;
import java.util.Deque;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.Callable;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import org.apache.storm.Config;
import org.apache.storm.DaemonConfig;
import org.apache.storm.LocalCluster;
import org.apache.storm.ProcessSimulator;
import org.apache.storm.generated.StormTopology;
import org.apache.storm.metricstore.NoOpMetricStore;
import org.jspecify.annotations.Nullable;

/**
 * The Storm cluster inside this process, up for as long as it has users. There is at most one, because a
 * {@link LocalCluster} keeps its workers in static fields.
 */
final class EmbeddedCluster {
    /** How many topologies can run at once. Further ones wait for a slot. */
    private static final int SLOTS = 16;

    private static final String SUPERVISOR = "embedded";
    private static final String TEMP_FOLDER_PROPERTY = "java.io.tmpdir";

    private static final ThreadGroup STORM_THREADS = new ThreadGroup("storm") {
        @Override
        public void uncaughtException(Thread thread, Throwable error) {
            if (!(error instanceof ExitGuard.ExitRefused)) {
                fail(error);
            }
        }
    };

    private static volatile @Nullable EmbeddedCluster current;

    static {
        ExitGuard.install(EmbeddedCluster::fail);
        UnfetchedFiles.tolerate();
    }

    /** What was started, last first. */
    private final Deque<AutoCloseable> parts;

    private final LocalCluster cluster;
    private int users;
    private volatile @Nullable Throwable failure;

    private EmbeddedCluster(Deque<AutoCloseable> parts, LocalCluster cluster) {
        this.parts = parts;
        this.cluster = cluster;
    }

    /** Runs a topology until the result is closed. */
    static Engine.Running run(String name, Config config, StormTopology topology) {
        EmbeddedCluster embedded = acquire();
        try {
            Throwable failure = embedded.failure;
            if (failure != null) {
                throw new IllegalStateException("the embedded Storm cluster failed under another run", failure);
            }
            AutoCloseable submitted =
                    inStormThread("take the topology", () -> embedded.cluster.submitTopology(name, config, topology));
            return () -> embedded.release(submitted);
        } catch (RuntimeException e) {
            embedded.release();
            throw e;
        }
    }

    static synchronized EmbeddedCluster acquire() {
        EmbeddedCluster embedded = current;
        if (embedded == null) {
            embedded = inStormThread("start", EmbeddedCluster::start);
            current = embedded;
        }
        embedded.users++;
        return embedded;
    }

    /** Aborts the open jobs, and has the cluster refuse later ones, which could wait for ever on a dead slot. */
    private static void fail(Throwable cause) {
        EmbeddedCluster embedded = current;
        if (embedded != null) {
            embedded.failure = cause;
        }
        LocalJob.abortAll(cause);
    }

    void release() {
        release(() -> {});
    }

    /** @param topology killed if the cluster stays up; if not, it ends sooner with the cluster */
    private void release(AutoCloseable topology) {
        synchronized (EmbeddedCluster.class) {
            boolean lastUser = --users == 0;
            if (lastUser) {
                current = null;
            }
            inStormThread("stop", () -> closeAll(lastUser ? parts : List.of(topology)));
        }
    }

    private static EmbeddedCluster start() throws Exception {
        Deque<AutoCloseable> parts = new ArrayDeque<>();
        String tempFolder = System.getProperty(TEMP_FOLDER_PROPERTY);
        try {
            ScratchFolder scratch = ScratchFolder.create(Path.of(tempFolder));
            parts.push(scratch);
            LoopbackZooKeeper zooKeeper =
                    LoopbackZooKeeper.start(scratch.path().resolve("zookeeper"), EmbeddedCluster::fail);
            parts.push(zooKeeper);

            // LocalCluster has no other setting for where its files go.
            System.setProperty(TEMP_FOLDER_PROPERTY, scratch.path().toString());
            LocalCluster cluster = new LocalCluster.Builder()
                    .withDaemonConf(daemonConfig(zooKeeper))
                    .withSupervisors(0)
                    .build();
            parts.push(cluster);
            cluster.addSupervisor(SLOTS, SUPERVISOR);
            // Left to itself, the cluster would wait seconds for its supervisor to notice that the workers should end.
            parts.push(ProcessSimulator::killAllProcesses);
            parts.push(() -> cluster.killSupervisor(SUPERVISOR));
            return new EmbeddedCluster(parts, cluster);
        } catch (Exception | Error e) {
            closeAll(parts);
            throw e;
        } finally {
            System.setProperty(TEMP_FOLDER_PROPERTY, tempFolder);
        }
    }

    private static Map<String, Object> daemonConfig(LoopbackZooKeeper zooKeeper) {
        Map<String, Object> config = new HashMap<>(zooKeeper.clientConfig());
        config.put(DaemonConfig.STORM_METRIC_STORE_CLASS, NoOpMetricStore.class.getName());
        config.put(Config.SUPERVISOR_WORKER_SHUTDOWN_SLEEP_SECS, 0);
        // Several threads would deliver assignments out of order, and an old list stops a new topology.
        config.put(DaemonConfig.NIMBUS_ASSIGNMENTS_SERVICE_THREADS, 1);
        // A worker in this process cannot die alone, so a late heartbeat is no reason to restart it.
        int never = (int) Duration.ofDays(7).toSeconds();
        config.put(Config.SUPERVISOR_WORKER_TIMEOUT_SECS, never);
        config.put(DaemonConfig.NIMBUS_TASK_TIMEOUT_SECS, never);
        // A topology's files never change and go with the scratch folder. Each check of one opens ZooKeeper sessions,
        // and prints a stack trace if the cluster stops under it.
        config.put(DaemonConfig.SUPERVISOR_LOCALIZER_CACHE_CLEANUP_INTERVAL_MS, never * 1000);
        // Nimbus waits five times this, and its timer stalls on any delay over 24 days.
        config.put(DaemonConfig.SUPERVISOR_LOCALIZER_UPDATE_BLOB_INTERVAL_SECS, never / 5);
        return config;
    }

    /** Closes every part, also after one has failed to. */
    private static boolean closeAll(Collection<AutoCloseable> parts) throws Exception {
        Exception first = null;
        for (AutoCloseable part : parts) {
            try {
                part.close();
            } catch (Exception e) {
                first = first == null ? e : first;
            }
        }
        if (first != null) {
            throw first;
        }
        return true;
    }

    /**
     * The threads that Storm starts inherit from this one: they are daemons, as some outlive the cluster, and their
     * errors abort the jobs. It also keeps the caller's interrupts from leaving a cluster half started or half stopped.
     */
    private static <T> T inStormThread(String verb, Callable<T> work) {
        CompletableFuture<T> result = new CompletableFuture<>();
        Thread thread = new Thread(
                STORM_THREADS,
                () -> {
                    try {
                        result.complete(work.call());
                    } catch (Exception | Error e) {
                        result.completeExceptionally(e);
                    }
                },
                "storm-control");
        thread.setDaemon(true);
        thread.start();
        try {
            return result.join();
        } catch (CompletionException e) {
            throw new IllegalStateException("the embedded Storm cluster could not " + verb + ": " + e.getCause(), e);
        }
    }
}
