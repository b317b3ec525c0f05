package io.klaimflow.storm;

import java.io.File;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import org.apache.storm.Config;
import org.apache.storm.shade.org.apache.zookeeper.server.NIOServerCnxnFactory;
import org.apache.storm.shade.org.apache.zookeeper.server.ZooKeeperServer;
import org.apache.storm.shade.org.apache.zookeeper.util.ServiceUtils;

/** A ZooKeeper server on a free port of the loopback interface. The one that Storm would start listens on all. */
record LoopbackZooKeeper(NIOServerCnxnFactory connections) implements AutoCloseable {
    /** Its clients live and die with it, so no pause of the process should expire a session. */
    private static final int SESSION_MILLIS = (int) Duration.ofHours(1).toMillis();

    /** Closing waits for the present tick to end. */
    private static final int TICK_MILLIS = 200;

    static LoopbackZooKeeper start(Path folder, Consumer<Throwable> onFailure)
            throws IOException, InterruptedException {
        // Nothing here outlives the process.
        System.setProperty("zookeeper.forceSync", "no");
        System.setProperty("zookeeper.preAllocSize", "1024");
        System.setProperty("zookeeper.jmx.log4j.disable", "true");
        ServiceUtils.setSystemExitProcedure(status ->
                onFailure.accept(new IllegalStateException("the embedded ZooKeeper failed with status " + status)));

        File files = Files.createDirectories(folder).toFile();
        ZooKeeperServer server = new ZooKeeperServer(files, files, TICK_MILLIS);
        server.setMaxSessionTimeout(SESSION_MILLIS);
        NIOServerCnxnFactory connections = new NIOServerCnxnFactory();
        connections.configure(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0), 0);
        connections.startup(server);
        return new LoopbackZooKeeper(connections);
    }

    /** How Storm reaches it. */
    Map<String, Object> clientConfig() {
        return Map.of(
                Config.STORM_ZOOKEEPER_SERVERS,
                        List.of(InetAddress.getLoopbackAddress().getHostAddress()),
                Config.STORM_ZOOKEEPER_PORT, connections.getLocalPort(),
                Config.STORM_ZOOKEEPER_SESSION_TIMEOUT, SESSION_MILLIS);
    }

    @Override
    public void close() throws IOException {
        connections.shutdown();
        connections.getZooKeeperServer().getTxnLogFactory().close();
    }
}
