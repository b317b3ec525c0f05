package io.klaimflow.testkit;

import java.io.BufferedInputStream;
import java.io.DataInputStream;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.InetAddress;
import java.net.ProtocolException;
import java.net.ServerSocket;
import java.net.Socket;
import java.nio.charset.StandardCharsets;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.Queue;
import java.util.Set;
import java.util.TreeMap;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.RejectedExecutionException;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import javax.net.ServerSocketFactory;
import javax.net.ssl.SSLServerSocket;
import org.jspecify.annotations.Nullable;

/** An HTTP server on loopback that records what it gets, and can answer with any bytes or hang up. */
public final class WebServer implements AutoCloseable {
    /** @param headers by name, whatever its case */
    public record Request(String method, String target, Map<String, String> headers, String body, Instant arrival) {
        public @Nullable String key() {
            return headers.get("Idempotency-Key");
        }

        /** Everything that came, without when. */
        public String content() {
            return method + " " + target + " " + headers + " " + body;
        }
    }

    /** @param wire what is written, one byte for each character */
    public record Response(String wire, boolean thenHangUp) {
        public static final Response HANG_UP = new Response("", true);

        /** @param headers whole lines */
        public static Response of(int status, String body, String... headers) {
            return of(status, body.getBytes(StandardCharsets.UTF_8), headers);
        }

        public static Response of(int status, byte[] body, String... headers) {
            return new Response(
                    "HTTP/1.1 " + status + " Status\r\nContent-Length: " + body.length + "\r\n"
                            + Stream.of(headers).map(header -> header + "\r\n").collect(Collectors.joining()) + "\r\n"
                            + new String(body, StandardCharsets.ISO_8859_1),
                    false);
        }
    }

    /** It is called on a thread for each connection, and interrupted when the server closes. */
    public interface Handler {
        Response answer(Request request) throws InterruptedException;
    }

    private static final int BACKLOG = 1024;

    private final ServerSocket listener;
    private final ExecutorService threads = Executors.newCachedThreadPool();
    private final Set<Socket> connections = ConcurrentHashMap.newKeySet();
    private final Queue<Request> requests = new ConcurrentLinkedQueue<>();
    private volatile Handler handler;

    public WebServer(Handler handler) {
        this(ServerSocketFactory.getDefault(), handler);
    }

    public WebServer(ServerSocketFactory sockets, Handler handler) {
        this.handler = handler;
        try {
            listener = sockets.createServerSocket(0, BACKLOG, InetAddress.getLoopbackAddress());
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
        threads.execute(this::accept);
    }

    /** Without a path. */
    public String url() {
        return (listener instanceof SSLServerSocket ? "https" : "http") + "://127.0.0.1:" + port();
    }

    public int port() {
        return listener.getLocalPort();
    }

    public void answerWith(Handler next) {
        handler = next;
    }

    /** In the order of arrival, those still unanswered included. */
    public List<Request> requests() {
        return List.copyOf(requests);
    }

    public int openConnections() {
        return connections.size();
    }

    private void accept() {
        try {
            while (true) {
                Socket connection = listener.accept();
                connections.add(connection);
                threads.execute(() -> serve(connection));
            }
        } catch (IOException | RejectedExecutionException closed) {
            // The test is over.
        }
    }

    private void serve(Socket connection) {
        try (connection) {
            connection.setTcpNoDelay(true);
            DataInputStream in = new DataInputStream(new BufferedInputStream(connection.getInputStream()));
            Response response;
            do {
                Request request = read(in);
                requests.add(request);
                response = handler.answer(request);
                connection.getOutputStream().write(response.wire().getBytes(StandardCharsets.ISO_8859_1));
            } while (!response.thenHangUp());
        } catch (IOException | InterruptedException gone) {
            // The client has left, or the test is over.
        } finally {
            connections.remove(connection);
        }
    }

    private static Request read(DataInputStream in) throws IOException {
        String[] start = line(in).split(" ", -1);
        Map<String, String> headers = new TreeMap<>(String.CASE_INSENSITIVE_ORDER);
        for (String line = line(in); !line.isEmpty(); line = line(in)) {
            String[] header = line.split(": *", 2);
            headers.merge(header[0], header[1], (first, second) -> first + ", " + second);
        }
        byte[] body = new byte[Integer.parseInt(headers.getOrDefault("Content-Length", "0"))];
        in.readFully(body);
        return new Request(start[0], start[1], headers, new String(body, StandardCharsets.UTF_8), Instant.now());
    }

    private static String line(DataInputStream in) throws IOException {
        StringBuilder line = new StringBuilder();
        for (int next = in.readUnsignedByte(); next != '\n'; next = in.readUnsignedByte()) {
            if (next != '\r' && next < ' ') {
                throw new ProtocolException("this is not HTTP");
            }
            line.append((char) next);
        }
        return line.toString().strip();
    }

    @Override
    public void close() throws IOException {
        listener.close();
        threads.shutdownNow();
        for (Socket connection : connections) {
            connection.close();
        }
    }
}
