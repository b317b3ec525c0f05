package io.klaimflow.sql.dialect;

import io.klaimflow.runtime.store.StoreException;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.Optional;
import java.util.concurrent.Semaphore;
import java.util.concurrent.TimeUnit;
import java.util.function.Function;
import java.util.function.Supplier;

/** A few sessions, made when they are first needed and lent in the order of asking. */
public final class SessionPool implements AutoCloseable {
    private static final int WAIT_SECONDS = 30;

    private final String address;
    private final Supplier<Session> connect;
    private final Semaphore permits;
    private final Deque<Session> idle = new ArrayDeque<>();
    private boolean closed;

    public SessionPool(String address, int size, Supplier<Session> connect) {
        this.address = address;
        this.connect = connect;
        permits = new Semaphore(size, true);
    }

    public <T> T transact(Session.Mode mode, Function<Session, T> work) {
        acquire();
        try {
            Session session = takeIdle().orElseGet(connect);
            try {
                return session.transact(mode, work);
            } finally {
                keep(session);
            }
        } finally {
            permits.release();
        }
    }

    private void acquire() {
        try {
            if (!permits.tryAcquire(WAIT_SECONDS, TimeUnit.SECONDS)) {
                throw new StoreException.Outage(address + ": no connection came free in " + WAIT_SECONDS + " s", null);
            }
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
            throw new StoreException.Outage(address + ": interrupted while waiting for a connection", e);
        }
    }

    private synchronized Optional<Session> takeIdle() {
        if (closed) {
            throw new StoreException.Setup(address + ": the store has been closed", null);
        }
        return Optional.ofNullable(idle.poll());
    }

    public synchronized void keep(Session session) {
        if (session.isBorrowed()) {
            session.close();
            return;
        }
        idle.push(session);
        // What broke one connection, such as a restart, has often broken all, and each would fail one more call.
        if (closed || session.failed()) {
            dropIdle();
        }
    }

    private void dropIdle() {
        idle.forEach(Session::close);
        idle.clear();
    }

    @Override
    public synchronized void close() {
        closed = true;
        dropIdle();
    }
}
