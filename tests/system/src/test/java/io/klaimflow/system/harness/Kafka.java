package io.klaimflow.system.harness;

import java.io.IOException;
import java.io.OutputStream;
import java.io.PrintStream;
import java.io.StringReader;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Properties;
import java.util.concurrent.Callable;
import java.util.concurrent.atomic.AtomicInteger;
import kafka.server.KafkaConfig;
import kafka.server.KafkaRaftServer;
import org.apache.commons.io.FileUtils;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.common.Uuid;
import org.apache.kafka.common.acl.AccessControlEntry;
import org.apache.kafka.common.acl.AclBinding;
import org.apache.kafka.common.acl.AclOperation;
import org.apache.kafka.common.acl.AclPermissionType;
import org.apache.kafka.common.errors.PolicyViolationException;
import org.apache.kafka.common.resource.PatternType;
import org.apache.kafka.common.resource.ResourcePattern;
import org.apache.kafka.common.resource.ResourceType;
import org.apache.kafka.common.utils.Time;
import org.apache.kafka.metadata.storage.Formatter;
import org.apache.kafka.server.policy.CreateTopicPolicy;

/** A real broker in this JVM, on loopback. It starts when it is first asked for, and ends with the JVM. */
public final class Kafka {
    static final String HOST = "127.0.0.1";
    public static final String PASSWORD = "s3cret-of-app";
    private static final String USER = "app";
    private static final String PLAIN_LOGIN = "org.apache.kafka.common.security.plain.PlainLoginModule required ";
    private static Kafka shared;

    /** As hosted brokers have, but only for a topic whose name ends in {@code -min} and its least size of a segment in MiB. */
    public static final class SegmentPolicy implements CreateTopicPolicy {
        @Override
        public void validate(RequestMetadata topic) {
            String[] parts = topic.topic().split("-min", -1);
            long bytes = Long.parseLong(topic.configs().getOrDefault("segment.bytes", "" + (1 << 30)));
            if (parts.length > 1 && bytes < Long.parseLong(parts[1]) << 20) {
                throw new PolicyViolationException("segment.bytes is below the minimum");
            }
        }

        @Override
        public void configure(Map<String, ?> settings) {}

        @Override
        public void close() {}
    }

    private final Path folder = Files.createTempDirectory("klaim-kafka");
    private final AtomicInteger topics = new AtomicInteger();
    private final int port;
    private final int securePort;
    private final Relay relay;
    private final Admin admin;

    private Kafka() throws Exception {
        Process keytool = makeCertificate();
        List<Integer> ports = freePorts(4);
        port = ports.get(0);
        securePort = ports.get(1);
        relay = new Relay(ports.get(2));
        String data = folder.resolve("data").toString();
        new Formatter()
                .setPrintStream(new PrintStream(OutputStream.nullOutputStream()))
                .setClusterId(Uuid.randomUuid().toString())
                .setNodeId(1)
                .setControllerListenerName("CONTROLLER")
                .setMetadataLogDirectory(data)
                .addDirectory(data)
                .run();
        if (keytool.waitFor() != 0) {
            throw new IllegalStateException("keytool failed");
        }
        KafkaRaftServer server =
                new KafkaRaftServer(KafkaConfig.fromProps(settings(data, ports.get(2), ports.get(3))), Time.SYSTEM);
        server.startup();
        admin = Admin.create(clientProperties());
        Runtime.getRuntime().addShutdownHook(new Thread(() -> {
            admin.close(Duration.ZERO);
            server.shutdown();
            FileUtils.deleteQuietly(folder.toFile());
        }));
    }

    public static synchronized Kafka shared() {
        try {
            if (shared == null) {
                shared = new Kafka();
            }
            return shared;
        } catch (Exception e) {
            throw new IllegalStateException("the Kafka broker did not start", e);
        }
    }

    private Properties settings(String data, int relayedPort, int controllerPort) throws IOException {
        Properties settings = new Properties();
        settings.load(
                new StringReader("""
                node.id=1
                process.roles=broker,controller
                controller.listener.names=CONTROLLER
                controller.quorum.voters=1@%1$s:%6$d
                inter.broker.listener.name=DIRECT
                listeners=DIRECT://%1$s:%2$d,SECURE://%1$s:%3$d,RELAYED://%1$s:%4$d,CONTROLLER://%1$s:%6$d
                advertised.listeners=DIRECT://%1$s:%2$d,SECURE://%1$s:%3$d,RELAYED://%1$s:%5$d
                listener.security.protocol.map=DIRECT:PLAINTEXT,SECURE:SASL_SSL,RELAYED:PLAINTEXT,CONTROLLER:PLAINTEXT
                sasl.enabled.mechanisms=PLAIN
                authorizer.class.name=org.apache.kafka.metadata.authorizer.StandardAuthorizer
                super.users=User:ANONYMOUS
                offsets.topic.replication.factor=1
                offsets.topic.num.partitions=1
                transaction.state.log.replication.factor=1
                transaction.state.log.min.isr=1
                transaction.state.log.num.partitions=1
                transaction.abort.timed.out.transaction.cleanup.interval.ms=500
                log.cleaner.backoff.ms=100
                log.cleaner.dedupe.buffer.size=2097152
                log.index.size.max.bytes=65536
                num.network.threads=1
                controlled.shutdown.enable=false
                """.formatted(HOST, port, securePort, relayedPort, relay.port(), controllerPort)));
        settings.put("log.dirs", data);
        settings.put("create.topic.policy.class.name", SegmentPolicy.class.getName());
        settings.put("ssl.keystore.location", keyStore());
        settings.put("ssl.keystore.password", PASSWORD);
        settings.put(
                "listener.name.secure.plain.sasl.jaas.config",
                PLAIN_LOGIN + "user_%s=\"%s\";".formatted(USER, PASSWORD));
        return settings;
    }

    private Process makeCertificate() throws IOException {
        return new ProcessBuilder(
                        Path.of(System.getProperty("java.home"), "bin", "keytool")
                                .toString(),
                        "-genkeypair",
                        "-keyalg",
                        "EC",
                        "-dname",
                        "CN=broker",
                        "-ext",
                        "san=ip:" + HOST,
                        "-keystore",
                        keyStore(),
                        "-storepass",
                        PASSWORD)
                .redirectError(ProcessBuilder.Redirect.DISCARD)
                .start();
    }

    private String keyStore() {
        return folder.resolve("keys.p12").toString();
    }

    private static List<Integer> freePorts(int count) throws IOException {
        List<ServerSocket> sockets = new ArrayList<>();
        while (sockets.size() < count) {
            sockets.add(new ServerSocket(0, 1, InetAddress.getLoopbackAddress()));
        }
        for (ServerSocket socket : sockets) {
            socket.close();
        }
        return sockets.stream().map(ServerSocket::getLocalPort).toList();
    }

    /** @param settings names and values in turn */
    public KafkaLog newTopic(int partitions, String... settings) throws Exception {
        KafkaLog log = topic("topic" + topics.incrementAndGet() + "x");
        log.create(partitions, settings);
        return log;
    }

    /** It need not exist. */
    public KafkaLog topic(String name) {
        return new KafkaLog(this, name);
    }

    public Admin admin() {
        return admin;
    }

    public Relay relay() {
        return relay;
    }

    /** What a client needs at {@link KafkaLog#secureUrl}, where it may do only what it has been allowed. */
    public Map<String, String> credentials(String password) {
        return Map.of(
                "security.protocol",
                "SASL_SSL",
                "sasl.mechanism",
                "PLAIN",
                "sasl.jaas.config",
                PLAIN_LOGIN + "username=\"%s\" password=\"%s\";".formatted(USER, password),
                "ssl.truststore.location",
                keyStore(),
                "ssl.truststore.password",
                PASSWORD);
    }

    /** Gives the user of {@link #credentials} a right to all whose name begins so. */
    public void allow(AclOperation operation, ResourceType type, String prefix) throws Exception {
        AclBinding right = new AclBinding(
                new ResourcePattern(type, prefix, PatternType.PREFIXED),
                new AccessControlEntry("User:" + USER, "*", operation, AclPermissionType.ALLOW));
        admin.createAcls(List.of(right)).all().get();
        await(
                "the broker knows the right",
                () -> !admin.describeAcls(right.toFilter()).values().get().isEmpty());
    }

    public static void await(String description, Callable<Boolean> condition) throws Exception {
        long deadline = System.nanoTime() + Duration.ofMinutes(2).toNanos();
        while (!condition.call()) {
            if (System.nanoTime() - deadline > 0) {
                throw new AssertionError("waited in vain until " + description);
            }
            Thread.sleep(20);
        }
    }

    int port() {
        return port;
    }

    int securePort() {
        return securePort;
    }

    Map<String, Object> clientProperties() {
        return new HashMap<>(
                Map.of("bootstrap.servers", HOST + ":" + port, "enable.metrics.push", false, "metric.reporters", ""));
    }
}
