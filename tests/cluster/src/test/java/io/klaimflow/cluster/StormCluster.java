package io.klaimflow.cluster;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.net.InetAddress;
import java.net.NetworkInterface;
import java.net.Socket;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.apache.storm.generated.ErrorInfo;
import org.apache.storm.generated.ExecutorSummary;
import org.apache.storm.generated.KillOptions;
import org.apache.storm.generated.Nimbus;
import org.apache.storm.generated.RebalanceOptions;
import org.apache.storm.generated.TopologyInfo;
import org.apache.storm.generated.TopologySummary;
import org.apache.storm.shade.org.apache.commons.io.FileUtils;
import org.apache.storm.thrift.TException;
import org.apache.storm.utils.NimbusClient;
import org.apache.storm.utils.Utils;

/** ZooKeeper, Nimbus and a supervisor with two slots, each in a process of its own and on Storm's usual ports. They end with this JVM's namespace. */
final class StormCluster {
    static final String NIMBUS = "127.0.0.1:6627";
    static final Path JARS = Path.of("target/storm").toAbsolutePath();

    private static final int ZOOKEEPER_PORT = 2181;

    interface Request<T> {
        T to(Nimbus.Iface nimbus) throws TException;
    }

    private final Path home;
    private final Map<String, String> workersEnvironment;
    private Process zooKeeper;
    private Process nimbus;
    private Process supervisor;

    StormCluster(Path home, Map<String, String> workersEnvironment) throws Exception {
        for (NetworkInterface network : NetworkInterface.networkInterfaces().toList()) {
            assertThat(network.isLoopback())
                    .as("Storm listens everywhere, so run this through isolated/bin/java")
                    .isTrue();
        }
        this.home = home;
        this.workersEnvironment = workersEnvironment;
        copy("storm-cluster.yaml", "conf/storm.yaml");
        copy("log4j2-storm.xml", "log4j2/worker.xml");
        Files.createSymbolicLink(home.resolve("lib-worker"), JARS.resolve("lib-worker"));
        start();
    }

    private void copy(String resource, String target) throws IOException {
        FileUtils.copyURLToFile(
                ClassLoader.getSystemResource(resource), home.resolve(target).toFile());
    }

    private void start() throws Exception {
        zooKeeper = daemon(
                "zookeeper",
                "org.apache.storm.shade.org.apache.zookeeper.server.ZooKeeperServerMain",
                Integer.toString(ZOOKEEPER_PORT),
                home.resolve("zookeeper").toString());
        Await.until("ZooKeeper listens", () -> {
            new Socket(InetAddress.getLoopbackAddress(), ZOOKEEPER_PORT).close();
            return true;
        });
        startNimbus();
        supervisor = daemon("supervisor", "org.apache.storm.daemon.supervisor.Supervisor");
        awaitNimbus();
    }

    private Process daemon(String name, String... main) throws IOException {
        List<String> command = Klaim.java(
                "-Xmx256m",
                "-Dstorm.home=" + home,
                "-Dstorm.log.dir=" + logs(),
                "-Dstorm.local.dir=" + home.resolve(name),
                "-Dlogfile.name=" + name + ".log",
                "-Dlog4j.configurationFile=" + home.resolve("log4j2/worker.xml"),
                "-Dzookeeper.admin.enableServer=false",
                "-cp",
                JARS.resolve("lib/*") + ":" + home.resolve("conf"));
        command.addAll(List.of(main));
        ProcessBuilder builder = new ProcessBuilder(command)
                .directory(home.toFile())
                .redirectErrorStream(true)
                .redirectOutput(ProcessBuilder.Redirect.appendTo(
                        Files.createDirectories(logs()).resolve(name + ".out").toFile()));
        builder.environment().putAll(workersEnvironment);
        return builder.start();
    }

    Path logs() {
        return home.resolve("logs");
    }

    void killNimbus() {
        kill(nimbus.toHandle());
    }

    void startNimbus() throws IOException {
        nimbus = daemon("nimbus", "org.apache.storm.daemon.nimbus.Nimbus");
    }

    void awaitNimbus() throws InterruptedException {
        Await.until(
                "Nimbus leads, and knows the supervisor",
                () -> ask(it -> it.getClusterInfo().get_supervisors_size()) > 0);
    }

    /** The daemons must start again too, as ZooKeeper refuses clients that have seen more than it has. The workers are left running. */
    void wipeZooKeeper() throws Exception {
        Stream.of(supervisor, nimbus, zooKeeper).forEach(daemon -> kill(daemon.toHandle()));
        FileUtils.deleteDirectory(home.resolve("zookeeper").toFile());
        start();
    }

    void rebalance(String topology, int workers) throws TException {
        RebalanceOptions options = new RebalanceOptions();
        options.set_wait_secs(0);
        options.set_num_workers(workers);
        ask(it -> {
            it.rebalance(topology, options);
            return options;
        });
    }

    void removeTopologies() throws InterruptedException {
        KillOptions now = new KillOptions();
        now.set_wait_secs(0);
        Await.until(
                "no topology is left",
                () -> ask(it -> {
                    List<TopologySummary> left = it.getTopologySummaries();
                    for (TopologySummary topology : left) {
                        it.killTopologyWithOpts(topology.get_name(), now);
                    }
                    return left.isEmpty();
                }));
    }

    TopologyInfo info(String topology) throws TException {
        return ask(it -> it.getTopologyInfoByName(topology));
    }

    /** The port of the worker that has each component's first task. */
    Map<String, Integer> ports(String topology) throws TException {
        return info(topology).get_executors().stream()
                .collect(Collectors.toMap(
                        ExecutorSummary::get_component_id, ExecutorSummary::get_port, (first, later) -> first));
    }

    ProcessHandle worker(String topology, int port) throws IOException, TException {
        Path file = logs().resolve(
                        Path.of("workers-artifacts", info(topology).get_id(), Integer.toString(port), "worker.pid"));
        return ProcessHandle.of(Long.parseLong(Files.readString(file).strip())).orElseThrow();
    }

    List<String> errors(String topology) throws TException {
        return info(topology).get_errors().values().stream()
                .flatMap(List::stream)
                .map(ErrorInfo::get_error)
                .toList();
    }

    <T> T ask(Request<T> request) throws TException {
        Map<String, Object> config = Utils.readDefaultConfig();
        config.put("storm.nimbus.retry.times", 0);
        try (NimbusClient client = NimbusClient.Builder.withConf(config).buildWithNimbusHostPort("127.0.0.1", 6627)) {
            client.getClient().getLeader();
            return request.to(client.getClient());
        }
    }

    /** SIGKILL. */
    static void kill(ProcessHandle process) {
        process.destroyForcibly();
        process.onExit().join();
    }

    static void signal(ProcessHandle process, String name) throws IOException, InterruptedException {
        assertThat(new ProcessBuilder("sh", "-c", "kill -" + name + " " + process.pid())
                        .start()
                        .waitFor())
                .isZero();
    }
}
