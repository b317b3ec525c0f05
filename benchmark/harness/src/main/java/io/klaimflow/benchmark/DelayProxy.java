package io.klaimflow.benchmark;

import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.net.URI;
import java.util.EnumMap;
import java.util.Map;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicLong;
import java.util.concurrent.locks.LockSupport;

/** Stands between the product and a PostgreSQL server as a network would: it adds a millisecond each way, and counts round trips. */
final class DelayProxy implements AutoCloseable {
    private static final long DELAY_NANOS = 1_000_000;

    private final ServerSocket listener = new ServerSocket(0, 0, InetAddress.getLoopbackAddress());
    private final ExecutorService threads = Executors.newCachedThreadPool();
    private final AtomicLong requests = new AtomicLong();
    private final int serverPort;

    DelayProxy(Database store) throws IOException {
        serverPort = URI.create(store.url()).getPort();
        threads.execute(this::accept);
    }

    String route(String url) {
        return url.replace(":" + serverPort + "/", ":" + listener.getLocalPort() + "/");
    }

    /** The figures, with the round trips of the whole process for a thousand items. */
    Map<Quantity, Double> addTrips(Map<Quantity, Double> figures, int items) {
        Map<Quantity, Double> all = new EnumMap<>(figures);
        all.put(Quantity.TRIPS, 1000.0 * requests.get() / items);
        return all;
    }

    private void accept() {
        try {
            while (true) {
                Socket client = listener.accept();
                Socket server = new Socket(InetAddress.getLoopbackAddress(), serverPort);
                AtomicBoolean isAsking = new AtomicBoolean();
                threads.execute(() -> pass(client, server, isAsking, true));
                threads.execute(() -> pass(server, client, isAsking, false));
            }
        } catch (IOException closed) {
            // The trial is over.
        }
    }

    /** Only the first bytes after a change of direction wait, since those behind them travel at the same time. */
    private void pass(Socket from, Socket to, AtomicBoolean isAsking, boolean asks) {
        byte[] buffer = new byte[1 << 16];
        try (from;
                to) {
            to.setTcpNoDelay(true);
            for (int length; (length = from.getInputStream().read(buffer)) > 0; ) {
                if (isAsking.getAndSet(asks) != asks) {
                    requests.addAndGet(asks ? 1 : 0);
                    LockSupport.parkNanos(DELAY_NANOS);
                }
                to.getOutputStream().write(buffer, 0, length);
            }
        } catch (IOException ended) {
            // Whichever end went away, the other sees its connection close.
        }
    }

    @Override
    public void close() throws IOException {
        listener.close();
        threads.shutdownNow();
    }
}
