package io.klaimflow.cli;

import io.klaimflow.runtime.error.Refusal;
import java.nio.file.InvalidPathException;
import java.nio.file.Path;

/** The surroundings of one command. */
record Invocation(Console console, Terminal terminal, StopRequests stopRequests) {
    Path path(String name) {
        try {
            return console.cwd().resolve(name);
        } catch (InvalidPathException e) {
            throw new Refusal("'" + name + "' cannot name a file: " + e.getReason());
        }
    }
}
