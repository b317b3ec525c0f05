package io.klaimflow.lang;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Stream;

/** The conformance programs that are meant to compile. */
final class Corpus {
    private Corpus() {}

    static List<String> programs() {
        try (Stream<Path> files = Files.walk(Programs.ROOT.resolve("tests/system/src/test/resources/conformance"))) {
            return files.filter(file -> file.getFileName().toString().matches("(?!error-).*\\.klaim"))
                    .sorted()
                    .map(Programs::read)
                    .toList();
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }
}
