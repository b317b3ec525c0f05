package io.klaimflow.system.console;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import io.klaimflow.system.harness.Json;
import java.io.BufferedReader;
import java.io.IOException;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;

/** Headless Chromium, through the WebDriver protocol of the {@code chromedriver} on the PATH. */
final class Browser implements AutoCloseable {
    private static final Duration PATIENCE = Duration.ofSeconds(60);

    private final HttpClient http =
            HttpClient.newBuilder().version(HttpClient.Version.HTTP_1_1).build();
    private final Process driver = new ProcessBuilder("chromedriver", "--port=0")
            .redirectErrorStream(true)
            .start();
    private String base;

    Browser(Path profile) throws IOException {
        List<String> flags = new ArrayList<>(List.of(
                "--headless",
                "--disable-gpu",
                "--disable-quic",
                "--no-first-run",
                "--disable-background-networking",
                "--disable-component-update",
                "--disable-sync",
                // Chromium looks up its maker's hosts despite the flags above.
                "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1, EXCLUDE localhost",
                "--no-proxy-server",
                "--window-size=1360,900",
                "--user-data-dir=" + profile));
        if (System.getProperty("user.name").equals("root")) {
            flags.add("--no-sandbox");
        }
        try {
            BufferedReader output = driver.inputReader();
            String started = output.lines()
                    .filter(line -> line.contains("started successfully"))
                    .findFirst()
                    .orElseThrow();
            base = "http://127.0.0.1:" + started.replaceAll("\\D", "") + "/session";
            base += "/"
                    + post(
                                    "",
                                    Map.of(
                                            "capabilities",
                                            Map.of(
                                                    "alwaysMatch",
                                                    Map.of(
                                                            "timeouts",
                                                                    Map.of(
                                                                            "implicit",
                                                                            PATIENCE.toMillis(),
                                                                            "script",
                                                                            PATIENCE.toMillis()),
                                                            "goog:chromeOptions", Map.of("args", flags)))))
                            .required("sessionId")
                            .asText();
        } catch (IOException | RuntimeException e) {
            close();
            throw e;
        }
    }

    void open(String url) throws IOException {
        post("/url", Map.of("url", url));
    }

    /** Waits until there is such an element, and gives its path. */
    String await(String selector) throws IOException {
        return "/element/"
                + post("/element", Map.of("using", "css selector", "value", selector))
                        .elements()
                        .next()
                        .asText();
    }

    void click(String selector) throws IOException {
        post(await(selector) + "/click", Map.of());
    }

    /** Two clicks at one place, slow enough for the page to have changed in between. */
    void doubleClick(String selector) throws IOException {
        hover(selector);
        List<Map<String, Object>> click =
                List.of(Map.of("type", "pointerDown", "button", 0), Map.of("type", "pointerUp", "button", 0));
        mouse(Stream.of(click, List.of(Map.<String, Object>of("type", "pause", "duration", 200)), click)
                .flatMap(List::stream)
                .toList());
    }

    void hover(String selector) throws IOException {
        Map<String, String> element =
                Map.of("element-6066-11e4-a52e-4f735466cecf", await(selector).substring("/element/".length()));
        mouse(List.of(Map.of("type", "pointerMove", "origin", element, "x", 0, "y", 0)));
    }

    private void mouse(List<Map<String, Object>> actions) throws IOException {
        post("/actions", Map.of("actions", List.of(Map.of("type", "pointer", "id", "mouse", "actions", actions))));
    }

    void back() throws IOException {
        post("/back", Map.of());
    }

    /** A window cannot be as narrow as a phone, so the page is told that it is. */
    void setWidth(int pixels) throws IOException {
        post(
                "/goog/cdp/execute",
                Map.of(
                        "cmd",
                        "Emulation.setDeviceMetricsOverride",
                        "params",
                        Map.of("width", pixels, "height", 900, "deviceScaleFactor", 1, "mobile", false)));
    }

    /** Waits until the text of such an element holds the given one, and gives the texts of all of them. */
    List<String> awaitText(String selector, String text) throws IOException {
        post("/execute/async", Map.of("args", List.of(selector, text), "script", """
                const [selector, text, done] = arguments;
                const look = () => ([...document.querySelectorAll(selector)].some(it => it.textContent.includes(text)) ? done() : setTimeout(look, 20));
                look();"""));
        return texts(selector);
    }

    List<String> texts(String selector) throws IOException {
        return each(selector, "it.textContent");
    }

    void type(String selector, String keys) throws IOException {
        post(await(selector) + "/value", Map.of("text", keys));
    }

    /** The expression's value for each element {@code it} that there is now. */
    List<String> each(String selector, String expression) throws IOException {
        String script = "return [...document.querySelectorAll(arguments[0])].map(it => " + expression + ")";
        return post("/execute/sync", Map.of("script", script, "args", List.of(selector)))
                .valueStream()
                .map(JsonNode::asText)
                .toList();
    }

    private JsonNode post(String path, Object body) throws IOException {
        HttpRequest request = HttpRequest.newBuilder(URI.create(base + path))
                .timeout(PATIENCE.multipliedBy(2))
                .POST(HttpRequest.BodyPublishers.ofString(new ObjectMapper().writeValueAsString(body)))
                .build();
        HttpResponse<String> response =
                http.sendAsync(request, HttpResponse.BodyHandlers.ofString()).join();
        JsonNode value = Json.parse(response.body()).required("value");
        if (response.statusCode() != 200) {
            throw new IOException(body + ": " + value.path("message").asText());
        }
        return value;
    }

    @Override
    public void close() {
        List<ProcessHandle> own = Stream.concat(driver.descendants(), Stream.of(driver.toHandle()))
                .toList();
        own.forEach(ProcessHandle::destroyForcibly);
        driver.onExit().join();
    }
}
