package io.klaimflow.sql;

import io.klaimflow.runtime.store.Store;
import io.klaimflow.runtime.store.StoreException;
import io.klaimflow.sql.dialect.Session;
import io.klaimflow.sql.dialect.WriteListener;
import java.util.Optional;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** Waits for others' writes on a connection of its own. Whatever goes wrong, the lanes still poll. */
final class WriteWatcher implements Store.Watch {
    /** Under steady writes the lanes are awake anyway, and each wake-up costs a writer something. */
    private static final long GAP_MILLIS = 100;

    private static final long RETRY_MILLIS = 5000;
    private static final long CLOSE_MILLIS = 1000;

    private final Supplier<Session> connect;
    private final Runnable action;
    private final Thread thread = new Thread(this::run, "klaim-watcher");
    private volatile @Nullable WriteListener listener;

    private WriteWatcher(Supplier<Session> connect, Runnable action) {
        this.connect = connect;
        this.action = action;
    }

    static Store.Watch start(Supplier<Session> connect, Runnable action) {
        WriteWatcher watcher = new WriteWatcher(connect, action);
        watcher.thread.setDaemon(true);
        watcher.thread.start();
        return watcher;
    }

    private void run() {
        try {
            while (listen()) {
                Thread.sleep(RETRY_MILLIS);
            }
        } catch (InterruptedException closed) {
            // The run has ended.
        }
    }

    /** Says whether another connection is worth trying. */
    private boolean listen() throws InterruptedException {
        try (Session session = connect.get()) {
            WriteListener own = session.listen().orElse(null);
            listener = own;
            while (own != null) {
                own.await(action);
                action.run();
                Thread.sleep(GAP_MILLIS);
            }
            return false;
        } catch (StoreException failure) {
            // The lanes meet the same, and report it.
            return true;
        }
    }

    @Override
    public void close() {
        thread.interrupt();
        Optional.ofNullable(listener).ifPresent(WriteListener::abort);
        try {
            thread.join(CLOSE_MILLIS);
        } catch (InterruptedException interrupted) {
            Thread.currentThread().interrupt();
        }
    }
}
