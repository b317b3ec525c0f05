package io.klaimflow.cluster;

import io.klaimflow.testkit.Postgres;
import java.io.File;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.apache.storm.shade.org.apache.commons.io.FileUtils;
import org.apache.storm.utils.Utils;

/** The cluster and the two PostgreSQL servers that all tests share. Their files stay under {@code target/run}, to be read after a failure. */
final class Installation {
    /** It travels as a credential. */
    static final String SENT_PASSWORD = "sent-hunter2";

    /** The supervisor has it in its environment. */
    static final String WORKERS_PASSWORD = "workers-hunter2";

    private static final Path ROOT = Path.of("target/run").toAbsolutePath();
    private static Installation shared;

    final Postgres first = Postgres.start(true);
    final Postgres second = Postgres.start(true);
    final StormCluster storm;

    private Installation() throws Exception {
        FileUtils.deleteDirectory(ROOT.toFile());
        Files.createDirectories(ROOT.resolve("metrics"));
        storm = new StormCluster(ROOT.resolve("storm"), Map.of("FAR_PASSWORD", WORKERS_PASSWORD));
    }

    static synchronized Installation shared() throws Exception {
        if (shared == null) {
            shared = new Installation();
        }
        return shared;
    }

    /** A user whose {@code klaim.toml} puts those localities into the far database. */
    Klaim user(String name, Database store, Database far, String... localities) throws IOException {
        Klaim klaim =
                new Klaim(ROOT.resolve(name), Map.of("PASSWORD", SENT_PASSWORD, "FAR_PASSWORD", WORKERS_PASSWORD));
        klaim.write(
                "klaim.toml",
                "store = \"" + store.urlWith("${PASSWORD}") + "\"\n"
                        + Stream.of(localities)
                                .map(locality ->
                                        "sites." + locality + ".url = \"" + far.urlWith("${FAR_PASSWORD}") + "\"\n")
                                .collect(Collectors.joining()));
        klaim.write(".storm/storm.yaml", """
nimbus.seeds: [127.0.0.1]
topology.metrics.reporters:
  - class: org.apache.storm.metrics2.reporters.CsvStormReporter
    csv.log.dir: "%s"
    report.period: 1
    report.period.units: SECONDS
    filter: {class: org.apache.storm.metrics2.filters.RegexFilter, expression: ".*klaim-.*"}
""".formatted(ROOT.resolve("metrics")));
        return klaim;
    }

    /** The last reported values of a counter, summed over a topology's tasks. */
    long metric(String topologyId, String name) throws IOException {
        long sum = 0;
        try (Stream<Path> files = Files.list(ROOT.resolve("metrics"))) {
            for (Path file : files.toList()) {
                String fileName = file.getFileName().toString();
                if (fileName.contains(topologyId) && fileName.endsWith(name + ".csv")) {
                    List<String> lines = Files.readAllLines(file);
                    String last = lines.isEmpty() ? "" : lines.get(lines.size() - 1);
                    sum += last.matches("\\d+,\\d+") ? Long.parseLong(last.substring(last.indexOf(',') + 1)) : 0;
                }
            }
        }
        return sum;
    }

    /** The names of the files of Storm's and of the users' that hold the text, also if they are compressed as Storm does it. */
    List<String> filesWith(String text) throws IOException {
        return FileUtils.listFiles(ROOT.toFile(), null, true).stream()
                .map(File::toPath)
                .filter(file -> !file.toString().endsWith(".jar") && holds(file, text))
                .map(file -> ROOT.relativize(file).toString())
                .toList();
    }

    private static boolean holds(Path file, String text) {
        try {
            byte[] bytes = Files.readAllBytes(file);
            boolean zipped = bytes.length > 1 && bytes[0] == 0x1f && bytes[1] == (byte) 0x8b;
            return new String(zipped ? Utils.gunzip(bytes) : bytes, StandardCharsets.ISO_8859_1).contains(text);
        } catch (NoSuchFileException replaced) {
            return false;
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }
}
