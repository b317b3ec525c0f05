package io.klaimflow.system.harness;

import io.klaimflow.testkit.Postgres;
import java.io.IOException;
import java.io.InputStream;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Predicate;
import java.util.regex.Pattern;

/**
 * A TCP proxy on loopback in front of a PostgreSQL server. It passes everything on, except one request at a time that a
 * test has asked it to hold. The test then decides what becomes of that request and of its connection.
 */
public final class PostgresProxy implements AutoCloseable {
    private record Trap(Predicate<String> sql, CompletableFuture<Held> injected) {}

    private final Postgres server;
    private final int serverPort;
    private final ServerSocket listener = new ServerSocket(0, 0, InetAddress.getLoopbackAddress());
    private final ExecutorService threads = Executors.newCachedThreadPool();
    private Trap trap;

    public PostgresProxy(Postgres server) throws IOException {
        this.server = server;
        serverPort = server.port();
        threads.execute(this::accept);
    }

    /** A new database whose URL leads through this proxy. The test's own connections to it go straight to the server. */
    public Database newDatabase() {
        return new PostgresDatabase(
                server, server.newDatabase().replace(":" + serverPort + "/", ":" + listener.getLocalPort() + "/"));
    }

    /** Holds the next request, outside a read-only transaction, in whose SQL the regular expression is found. */
    public CompletableFuture<Held> hold(String regex) {
        return hold(regex, 1);
    }

    /** Holds the nth such request from now, counting from 1. Cancelling the result lets it pass. */
    public synchronized CompletableFuture<Held> hold(String regex, int nth) {
        Predicate<String> matches = Pattern.compile(regex).asPredicate();
        AtomicInteger seen = new AtomicInteger();
        trap = new Trap(
                sql -> !sql.contains("READ ONLY") && matches.test(sql) && seen.incrementAndGet() == nth,
                new CompletableFuture<>());
        return trap.injected();
    }

    private synchronized boolean catches(String sql, Held request) {
        return trap != null && trap.sql().test(sql) && trap.injected().complete(request);
    }

    private void accept() {
        try {
            while (true) {
                Socket client = listener.accept();
                threads.execute(() -> serve(client));
            }
        } catch (IOException closed) {
            // The proxy has been closed.
        }
    }

    private void serve(Socket client) {
        try (client;
                Socket upstream = new Socket(InetAddress.getLoopbackAddress(), serverPort)) {
            client.setTcpNoDelay(true);
            upstream.setTcpNoDelay(true);
            Link link = new Link(client, upstream);
            threads.execute(link::passReplies);
            link.passRequests();
        } catch (IOException | InterruptedException ended) {
            // Whichever end went away, the other sees its connection close.
        }
    }

    @Override
    public void close() throws IOException {
        listener.close();
        threads.shutdownNow();
    }

    private final class Link {
        private final Socket client;
        private final Socket upstream;
        private final CountDownLatch replyLost = new CountDownLatch(1);
        private volatile boolean losesReplies;

        Link(Socket client, Socket upstream) {
            this.client = client;
            this.upstream = upstream;
        }

        void passRequests() throws IOException, InterruptedException {
            PostgresRequests requests = new PostgresRequests(client.getInputStream());
            while (true) {
                PostgresRequests.Request request = requests.next();
                Held held = new Held(this, request.bytes());
                if (catches(request.sql(), held)) {
                    held.settled.await();
                } else {
                    upstream.getOutputStream().write(request.bytes());
                }
            }
        }

        void passReplies() {
            byte[] buffer = new byte[1 << 16];
            try (client) {
                InputStream replies = upstream.getInputStream();
                for (int length = replies.read(buffer); length > 0 && !losesReplies; length = replies.read(buffer)) {
                    client.getOutputStream().write(buffer, 0, length);
                }
            } catch (IOException ended) {
                // As in serve.
            } finally {
                replyLost.countDown();
            }
        }
    }

    /** A request that its client has sent and the server has not seen. */
    public static final class Held {
        private final Link link;
        private final byte[] bytes;
        private final CountDownLatch settled = new CountDownLatch(1);

        private Held(Link link, byte[] bytes) {
            this.link = link;
            this.bytes = bytes;
        }

        /** Sends it on, as if nothing had happened. */
        public void deliver() throws IOException {
            link.upstream.getOutputStream().write(bytes);
            settled.countDown();
        }

        /** Ends the connection on both sides. The server never sees the request. */
        public void drop() throws IOException {
            hangUpOnClient();
            settled.countDown();
        }

        /** The client loses its connection. The server keeps its own, with the transaction and its locks. */
        public void hangUpOnClient() throws IOException {
            link.client.close();
        }

        /** Sends it on, and when the server answers, ends the connection instead of passing the answer back. */
        public void deliverAndLoseReply() throws IOException, InterruptedException {
            link.losesReplies = true;
            link.upstream.getOutputStream().write(bytes);
            link.replyLost.await();
            settled.countDown();
        }
    }
}
