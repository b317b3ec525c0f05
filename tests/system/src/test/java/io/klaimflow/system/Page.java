package io.klaimflow.system;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.regex.Pattern;

/** A page of the manual, whose examples a test can run. */
record Page(String text) {
    private static final Pattern COMMAND = Pattern.compile("(?m)^\\$ klaim (.*)\n((?:(?!\\$ ).*\n)*)");

    /** A command's arguments, and what the page says that it prints. */
    record Example(String command, String output) {}

    static Page read(String name) throws IOException {
        return new Page(Files.readString(Path.of("../../docs", name)));
    }

    /** The contents of the fenced blocks in that language. */
    List<String> blocks(String language) {
        return Pattern.compile("(?ms)^```" + language + "\n(.*?)^```$")
                .matcher(text)
                .results()
                .map(block -> block.group(1))
                .toList();
    }

    /** The commands of all {@code console} blocks, in order. */
    List<Example> examples() {
        return blocks("console").stream()
                .flatMap(block -> COMMAND.matcher(block).results())
                .map(example -> new Example(example.group(1), example.group(2)))
                .toList();
    }
}
