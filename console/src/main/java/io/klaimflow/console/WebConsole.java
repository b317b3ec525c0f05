package io.klaimflow.console;

import com.sun.net.httpserver.HttpExchange;
import com.sun.net.httpserver.HttpServer;
import io.klaimflow.runtime.error.Refusal;
import io.klaimflow.runtime.error.RunFailure;
import io.klaimflow.runtime.site.Sites;
import io.klaimflow.runtime.store.StoreException;
import java.io.IOException;
import java.net.InetSocketAddress;
import java.util.Objects;
import java.util.UUID;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.function.Supplier;

/** Serves the console, the metrics and the health of the given stores, until it is closed. */
public final class WebConsole implements AutoCloseable {
    private static final int THREADS = 8;

    private final HttpServer server;
    private final ExecutorService threads = Executors.newFixedThreadPool(THREADS, work -> {
        Thread thread = new Thread(work, "klaim-console");
        thread.setDaemon(true);
        return thread;
    });
    private final String host;
    private final String token;
    private final Connections connections;
    private final Routes routes;

    /**
     * @param sites is asked again and again; the console closes what it gives
     * @throws Refusal if it may not or cannot listen there
     */
    public WebConsole(ConsoleSettings access, Supplier<Sites> sites) {
        InetSocketAddress socket = access.socket();
        // The JDK's server has no other way to be told. Without a limit, a few silent clients would hold all threads.
        System.getProperties().putIfAbsent("sun.net.httpserver.maxReqTime", "30");
        System.getProperties().putIfAbsent("sun.net.httpserver.nodelay", "true");
        try {
            server = HttpServer.create(socket, 0);
        } catch (IOException e) {
            throw new Refusal(
                    "the console cannot listen on " + access + ": " + e.getMessage() + "; see --port and --host");
        }
        host = socket.getAddress().isAnyLocalAddress() ? "localhost" : access.host();
        connections = new Connections(sites);
        token = Objects.requireNonNullElseGet(
                access.token(), () -> UUID.randomUUID().toString().replace("-", ""));
        routes = new Routes(new RequestGuard(access, token), connections);
        server.createContext("/", this::answer);
        server.setExecutor(threads);
        server.start();
    }

    /** What every request for data must carry. */
    public String token() {
        return token;
    }

    public String url() {
        boolean needsBrackets = host.contains(":") && !host.startsWith("[");
        return "http://" + (needsBrackets ? "[" + host + "]" : host) + ":"
                + server.getAddress().getPort() + "/";
    }

    private void answer(HttpExchange exchange) throws IOException {
        try (exchange) {
            reply(new Request(exchange)).send(exchange);
        }
    }

    private Reply reply(Request request) {
        try {
            return routes.answer(request);
        } catch (HttpError e) {
            return Reply.error(e.status, e.getMessage());
        } catch (Refusal e) {
            return Reply.error(400, e.getMessage());
        } catch (StoreException | RunFailure e) {
            return Reply.error(503, e.getMessage());
        } catch (RuntimeException e) {
            return Reply.error(500, "internal error: " + e + ". This is a bug in klaim.");
        }
    }

    @Override
    public void close() {
        server.stop(0);
        threads.shutdown();
        connections.close();
    }
}
