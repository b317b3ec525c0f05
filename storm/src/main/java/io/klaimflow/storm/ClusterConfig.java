package io.klaimflow.storm;

import io.klaimflow.runtime.error.Refusal;
import java.io.IOException;
import java.net.InetSocketAddress;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.stream.Collectors;
import org.apache.storm.Config;
import org.apache.storm.shade.org.yaml.snakeyaml.Yaml;
import org.apache.storm.utils.ObjectReader;
import org.apache.storm.utils.Utils;
import org.apache.storm.validation.ConfigValidation;

/** The user's {@code storm.yaml}, with the address of Nimbus put over it. It may hold passwords, so no message quotes it. */
public final class ClusterConfig {
    private static final String FILE_PROPERTY = "storm.conf.file";

    /** Bolts keep the batches that they hold from timing out, so this is only how long a lost one goes unnoticed. */
    private static final Duration MESSAGE_TIMEOUT = Duration.ofSeconds(3);

    /** What the user has set, without Storm's defaults. */
    private final Map<String, Object> given;

    private ClusterConfig(Map<String, Object> given) {
        this.given = given;
    }

    /**
     * @param file if empty, the one that {@code storm jar} would take
     * @param home where {@code .storm} is
     */
    public static ClusterConfig read(Optional<InetSocketAddress> nimbus, Optional<Path> file, Path home) {
        Optional<String> name = file.map(Path::toString)
                .or(() -> Optional.ofNullable(System.getProperty(FILE_PROPERTY)).filter(set -> !set.isEmpty()))
                .or(() -> Optional.of("storm.yaml").filter(resource -> ClassLoader.getSystemResource(resource) != null))
                .or(() -> Optional.of(home.resolve(".storm/storm.yaml"))
                        .filter(Files::exists)
                        .map(Path::toString));
        Map<String, Object> given = new HashMap<>(name.map(ClusterConfig::parse).orElse(Map.of()));
        given.putAll(Utils.readCommandLineOpts());
        nimbus.ifPresent(address -> {
            given.put(Config.NIMBUS_SEEDS, List.of(address.getHostString()));
            given.put(portKey(given), address.getPort());
        });
        if (name.isEmpty() && !given.containsKey(Config.NIMBUS_SEEDS)) {
            throw new Refusal(
                    "no Storm cluster is named: give --nimbus HOST:PORT or --storm-config FILE, or write ~/.storm/storm.yaml");
        }
        // Storm's own pauses add up to a minute before it says that nobody listens.
        given.putIfAbsent(Config.STORM_NIMBUS_RETRY_TIMES, 2);
        given.putIfAbsent(Config.STORM_NIMBUS_RETRY_INTERVAL, 250);
        given.putIfAbsent(Config.STORM_THRIFT_SOCKET_TIMEOUT_MS, 120_000);
        return new ClusterConfig(given);
    }

    private static Map<String, Object> parse(String file) {
        Map<String, Object> settings;
        try {
            settings = Utils.findAndReadConfigFile(file, false);
        } catch (RuntimeException e) {
            throw new Refusal(file + " cannot be read as Storm's configuration, which is a YAML mapping");
        }
        settings.entrySet().forEach(setting -> validate(file, setting));
        return settings;
    }

    private static void validate(String file, Map.Entry<?, Object> setting) {
        try {
            ConfigValidation.validateFields(
                    Collections.singletonMap((String) setting.getKey(), setting.getValue()), List.of(Config.class));
        } catch (RuntimeException e) {
            throw new Refusal(file + ": Storm does not take this value for " + setting.getKey());
        }
    }

    Map<String, Object> forClient() {
        return Utils.merge(Utils.readDefaultConfig(), given);
    }

    String nimbus() {
        Map<String, Object> all = forClient();

        Object port = all.get(portKey(all));
        return ObjectReader.getStrings(all.get(Config.NIMBUS_SEEDS)).stream()
                .map(host -> host + ":" + port)
                .collect(Collectors.joining(", "));
    }

    private static String portKey(Map<String, Object> settings) {
        return Objects.equals(settings.get(Config.NIMBUS_THRIFT_CLIENT_USE_TLS), true)
                ? Config.NIMBUS_THRIFT_TLS_PORT
                : Config.NIMBUS_THRIFT_PORT;
    }

    /** The user's {@code topology.*} settings, under those that the protocol depends on. */
    Config forTopology(int lanes) {
        Config config = new Config();
        given.forEach((key, value) -> {
            if (key.startsWith("topology.")) {
                config.put(key, value);
            }
        });
        Duration timeout = given.get(Config.TOPOLOGY_MESSAGE_TIMEOUT_SECS) instanceof Number seconds
                ? Duration.ofSeconds(seconds.longValue())
                : MESSAGE_TIMEOUT;
        config.putAll(Topology.config(timeout));
        // A lower limit of the cluster's would leave lanes without a task.
        config.setMaxTaskParallelism(lanes);
        return config;
    }

    /** Writes the file from which Storm's own tools will read it, and gives the system property that tells them. */
    Map<String, String> writeTo(Path folder) throws IOException {
        Path file = folder.resolve("storm.yaml");
        Files.writeString(file, new Yaml().dump(given));
        return Map.of(FILE_PROPERTY, file.toString());
    }
}
