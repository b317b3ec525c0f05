package io.klaimflow.connectors.webhook;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.sun.net.httpserver.Headers;
import com.sun.net.httpserver.HttpExchange;
import com.sun.net.httpserver.HttpServer;
import io.klaimflow.connectors.Bodies;
import io.klaimflow.lang.value.Failure;
import io.klaimflow.lang.value.Json;
import io.klaimflow.lang.value.Value;
import io.klaimflow.lang.value.Values;
import io.klaimflow.runtime.error.Refusal;
import io.klaimflow.runtime.site.Webhook;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.net.InetSocketAddress;
import java.time.Duration;
import java.time.Instant;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.TimeUnit;

/** Serves the webhooks of one port. A delivery is answered 200 only once its sink has it for good. */
final class WebhookServer {
    private static final int BACKLOG = 1024;
    private static final int CHUNK_BYTES = 16 << 10;
    private static final long COMMIT_SECONDS = 20;
    private static final Duration FAREWELL = Duration.ofSeconds(2);

    record Route(WebhookSite site, Webhook.Sink sink) {}

    private record Answer(int status, String text) {
        static final Answer LATER = new Answer(503, "the delivery cannot be stored now; send it again");
    }

    private final Map<String, Route> routes;
    private final RequestThreads threads = new RequestThreads();
    private final HttpServer server;
    private volatile boolean isClosing;

    /** @param routes by path */
    WebhookServer(InetSocketAddress socket, Map<String, Route> routes) {
        this.routes = routes;
        // The JDK's server has no other way to be told.
        System.getProperties().putIfAbsent("sun.net.httpserver.nodelay", "true");
        System.getProperties().putIfAbsent("sun.net.httpserver.maxReqHeaderSize", "65536");
        try {
            server = HttpServer.create(socket, BACKLOG);
        } catch (IOException e) {
            WebhookSite site = routes.values().iterator().next().site();
            throw new Refusal(
                    "the webhook " + site.locality() + " cannot listen at " + site.address() + ": " + e.getMessage());
        }
        server.createContext("/", this::serve);
        server.setExecutor(threads);
        server.start();
    }

    private void serve(HttpExchange exchange) throws IOException {
        try (exchange) {
            Answer answer = answer(exchange);
            byte[] text = (answer.text() + "\n").getBytes(UTF_8);
            Headers headers = exchange.getResponseHeaders();
            headers.set("Content-Type", "text/plain; charset=utf-8");
            headers.set("X-Content-Type-Options", "nosniff");
            boolean hasBody = !exchange.getRequestMethod().equals("HEAD");
            exchange.sendResponseHeaders(answer.status(), hasBody ? text.length : -1);
            if (hasBody) {
                exchange.getResponseBody().write(text);
                exchange.getResponseBody().flush();
                // Closing with input unread would reset the connection, and the sender might never see the answer.
                exchange.getRequestBody().transferTo(OutputStream.nullOutputStream());
            }
        }
    }

    private Answer answer(HttpExchange exchange) throws IOException {
        Route route = routes.get(exchange.getRequestURI().getRawPath());
        Headers headers = exchange.getRequestHeaders();
        if (route == null) {
            return new Answer(404, "no webhook has this path");
        } else if (!exchange.getRequestMethod().equals("POST")) {
            exchange.getResponseHeaders().set("Allow", "POST");
            return new Answer(405, "a delivery is a POST");
        }
        int maxBody = route.site().maxBody();
        Answer tooLarge = new Answer(413, "the body is larger than " + maxBody + " bytes");
        if (headers.getFirst("Content-Length") != null
                && Long.parseLong(headers.getFirst("Content-Length")) > maxBody) {
            return tooLarge;
        }
        ByteArrayOutputStream body = new ByteArrayOutputStream();
        byte[] chunk = new byte[CHUNK_BYTES];
        for (int count; (count = exchange.getRequestBody().read(chunk)) >= 0; ) {
            if (count > maxBody - body.size()) {
                return tooLarge;
            } else if (!threads.reserve(count)) {
                return Answer.LATER;
            }
            body.write(chunk, 0, count);
        }
        threads.shelter(true);
        try {
            return isClosing ? Answer.LATER : deliver(route, headers, body.toByteArray());
        } finally {
            threads.shelter(false);
        }
    }

    private Answer deliver(Route route, Headers headers, byte[] body) {
        Optional<String> objection = route.site().verifier().objection(headers, body, Instant.now());
        if (objection.isPresent()) {
            return new Answer(401, objection.get());
        } else if (!Objects.requireNonNullElse(headers.getFirst("Content-Encoding"), "identity")
                .equalsIgnoreCase("identity")) {
            return new Answer(415, "the body must not be compressed");
        }
        try {
            accept(route, headers, body)
                    .orTimeout(COMMIT_SECONDS, TimeUnit.SECONDS)
                    .get();
            return new Answer(200, "ok");
        } catch (Failure unusable) {
            return new Answer(400, "the body cannot be used: " + unusable.reason());
        } catch (ExecutionException notStored) {
            return Answer.LATER;
        } catch (InterruptedException interrupted) {
            Thread.currentThread().interrupt();
            return Answer.LATER;
        }
    }

    /** One at a time, since a body takes many times its size while it is a value. */
    private synchronized CompletableFuture<?> accept(Route route, Headers headers, byte[] bytes) {
        Value body = value(bytes, Objects.requireNonNullElse(headers.getFirst("Content-Type"), ""));
        return route.sink().accept(route.site().verifier().id(headers, body), body);
    }

    /** An object or a list counts as JSON under any type, since curl and some senders give it another. */
    private static Value value(byte[] bytes, String contentType) {
        String text = Bodies.text(bytes, contentType);
        String type = contentType.split(";", 2)[0].strip().toLowerCase(Locale.ROOT);
        if ((type.endsWith("json")
                        || text.stripLeading().startsWith("{")
                        || text.stripLeading().startsWith("["))
                && Bodies.isJson(text)) {
            return Json.parse(text);
        }
        return type.equals("application/x-www-form-urlencoded")
                ? FormBody.parse(text, contentType)
                : new Value.Str(Values.storable(text));
    }

    void close() {
        isClosing = true;
        threads.awaitSheltered(FAREWELL);
        server.stop(0);
        threads.close();
    }
}
