package io.klaimflow.cli;

import io.klaimflow.runtime.Refusal;
import java.nio.file.InvalidPathException;
import java.nio.file.Path;
import java.util.Map;
import java.util.Optional;
import java.util.function.Supplier;

/**
 * The settings of a configuration file. Each is worked out when it is asked for, so that one which a flag overrides needs
 * none of its environment variables.
 *
 * @param sites the URL of each locality
 */
record Config(Optional<Supplier<String>> store, Map<String, Supplier<String>> sites) {
    static final Config NONE = new Config(Optional.empty(), Map.of());

    /** Makes a path absolute, and leaves a URL as it is. */
    static String resolve(Path folder, String pathOrUrl) {
        if (pathOrUrl.isBlank()) {
            throw new Refusal("a store's path or URL cannot be empty");
        }
        try {
            return pathOrUrl.matches("(?s)(jdbc:|java:|.*://).*")
                    ? pathOrUrl
                    : folder.resolve(pathOrUrl).toString();
        } catch (InvalidPathException e) {
            throw new Refusal("a store's path is not valid: " + e.getReason());
        }
    }
}
