package io.klaimflow.connectors.http;

import java.io.IOException;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.Iterator;
import org.jspecify.annotations.Nullable;

/** Keeps one service's connections between requests. It is safe for many threads. */
final class Connections implements AutoCloseable {
    /**
     * A request that crosses the server's closing of an idle connection is lost, and under at-most-once it is then in doubt. Servers
     * commonly wait two seconds or more.
     */
    private static final Duration MAX_IDLE = Duration.ofMillis(1500);

    private final Dialer dialer;
    private final int capacity;

    /** The last that was used comes first. */
    private final Deque<Connection> idle = new ArrayDeque<>();

    private boolean isClosed;

    Connections(Dialer dialer, int capacity) {
        this.dialer = dialer;
        this.capacity = capacity;
    }

    Connection take(Request request) throws IOException {
        Origin origin = request.url().origin();
        for (Connection kept = poll(origin); kept != null; kept = poll(origin)) {
            if (kept.isQuiet()) {
                return kept;
            }
            kept.close();
        }
        return dialer.open(request);
    }

    private synchronized @Nullable Connection poll(Origin origin) {
        while (!idle.isEmpty() && idle.getLast().idleNanos() > MAX_IDLE.toNanos()) {
            idle.removeLast().close();
        }
        for (Iterator<Connection> all = idle.iterator(); all.hasNext(); ) {
            Connection connection = all.next();
            if (connection.origin().equals(origin)) {
                all.remove();
                return connection;
            }
        }
        return null;
    }

    synchronized void release(Connection connection) {
        if (isClosed || !connection.isKept()) {
            connection.close();
            return;
        }
        idle.addFirst(connection);
        if (idle.size() > capacity) {
            idle.removeLast().close();
        }
    }

    @Override
    public synchronized void close() {
        isClosed = true;
        idle.forEach(Connection::close);
        idle.clear();
    }
}
