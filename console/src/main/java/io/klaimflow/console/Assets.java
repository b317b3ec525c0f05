package io.klaimflow.console;

import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.nio.charset.StandardCharsets;
import java.util.Map;
import java.util.Optional;

/** The page's own files. They hold no data, so they need no token. */
final class Assets {
    private static final Map<String, String> TYPES =
            Map.of("html", "text/html", "css", "text/css", "js", "text/javascript", "svg", "image/svg+xml");

    private Assets() {}

    static Optional<Reply> find(String path) {
        String name = path.equals("/") ? "/index.html" : path;
        String type = TYPES.get(name.substring(name.lastIndexOf('.') + 1));
        if (type == null || !name.matches("/[a-z]+\\.[a-z]+")) {
            return Optional.empty();
        }
        try (InputStream file = Assets.class.getResourceAsStream("page" + name)) {
            return file == null
                    ? Optional.empty()
                    : Optional.of(new Reply(200, type, new String(file.readAllBytes(), StandardCharsets.UTF_8)));
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }
}
