package io.klaimflow.storm;

import java.io.File;
import java.io.IOException;
import java.nio.file.FileVisitOption;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.jar.JarEntry;
import java.util.jar.JarOutputStream;
import java.util.stream.Stream;
import org.apache.storm.Config;
import org.apache.storm.StormSubmitter;
import org.apache.storm.generated.StormTopology;
import org.apache.storm.generated.SubmitOptions;
import org.apache.storm.shade.org.apache.commons.io.FileUtils;
import org.apache.storm.thrift.TException;

/**
 * The files of one submission, in a private folder. Storm's submitter, which knows every way to log in to a cluster,
 * learns of them only through system properties.
 */
record SubmissionFiles(Path folder, Map<String, String> properties) implements AutoCloseable {
    private static final String JARS_PROPERTY = "storm.dependency.jars";

    static SubmissionFiles copy(ClusterConfig config, Path jar, List<Path> classpath) throws IOException {
        SubmissionFiles copies = new SubmissionFiles(Files.createTempDirectory("klaim-submit"), new HashMap<>());
        try {
            List<String> jars = new ArrayList<>();
            // The list is split at commas, so the user's own names cannot be in it.
            for (Path entry : classpath) {
                jars.add(asJar(entry, copies.folder.resolve("classpath" + jars.size() + ".jar"))
                        .toString());
            }
            Optional.ofNullable(System.getProperty(JARS_PROPERTY))
                    .filter(given -> !given.isEmpty())
                    .ifPresent(jars::add);
            copies.properties.put(JARS_PROPERTY, String.join(",", jars));
            copies.properties.put("storm.jar", jar.toString());
            copies.properties.putAll(config.writeTo(copies.folder));
            return copies;
        } catch (IOException | RuntimeException e) {
            copies.close();
            throw e;
        }
    }

    private static Path asJar(Path entry, Path jar) throws IOException {
        if (!Files.isDirectory(entry)) {
            return Files.copy(entry, jar);
        }
        try (JarOutputStream out = new JarOutputStream(Files.newOutputStream(jar));
                Stream<Path> files = Files.walk(entry, FileVisitOption.FOLLOW_LINKS)) {
            for (Path file : files.filter(Files::isRegularFile)
                    .filter(file -> !file.startsWith(jar.getParent()))
                    .toList()) {
                out.putNextEntry(new JarEntry(entry.relativize(file).toString().replace(File.separatorChar, '/')));
                Files.copy(file, out);
            }
        }
        return jar;
    }

    void submit(String name, Config settings, StormTopology topology, SubmitOptions options) throws TException {
        synchronized (SubmissionFiles.class) {
            Map<String, Optional<String>> before = new HashMap<>();
            properties.forEach((key, value) -> before.put(key, Optional.ofNullable(System.setProperty(key, value))));
            try {
                StormSubmitter.submitTopology(name, settings, topology, options);
            } finally {
                before.forEach((key, value) ->
                        value.ifPresentOrElse(old -> System.setProperty(key, old), () -> System.clearProperty(key)));
            }
        }
    }

    @Override
    public void close() throws IOException {
        FileUtils.deleteDirectory(folder.toFile());
    }
}
