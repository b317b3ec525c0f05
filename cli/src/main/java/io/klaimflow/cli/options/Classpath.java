package io.klaimflow.cli.options;

import io.klaimflow.runtime.error.Refusal;
import java.io.File;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.MalformedURLException;
import java.net.URL;
import java.net.URLClassLoader;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Function;
import java.util.stream.Stream;

/** The user's classes, given as to {@code java -cp}. */
final class Classpath {
    private Classpath() {}

    /** @param given each a list of jars, folders of classes, and {@code FOLDER/*} for all jars in a folder */
    static List<Path> entries(List<String> given, Function<String, Path> resolve) {
        List<Path> entries = new ArrayList<>();
        for (String list : given) {
            for (String name : list.split(File.pathSeparator, -1)) {
                boolean allJars = name.equals("*") || name.endsWith("/*");
                Path path = resolve.apply(allJars ? name.substring(0, name.length() - 1) : name);
                if (!Files.exists(path)) {
                    throw new Refusal("--classpath names '" + name + "', which does not exist");
                }
                entries.addAll(allJars ? jars(path, name) : List.of(path));
            }
        }
        return entries;
    }

    static ClassLoader loader(List<Path> entries) {
        ClassLoader own = Classpath.class.getClassLoader();
        return entries.isEmpty()
                ? own
                : new URLClassLoader(entries.stream().map(Classpath::url).toArray(URL[]::new), own);
    }

    private static List<Path> jars(Path folder, String name) {
        try (Stream<Path> files = Files.list(folder)) {
            return files.filter(file -> file.toString().endsWith(".jar"))
                    .sorted()
                    .toList();
        } catch (IOException e) {
            throw TextFiles.cannotRead(name, e);
        }
    }

    private static URL url(Path entry) {
        try {
            return entry.toUri().toURL();
        } catch (MalformedURLException e) {
            throw new UncheckedIOException(e);
        }
    }
}
