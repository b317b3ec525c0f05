package io.klaimflow.runtime.store;

import org.jspecify.annotations.Nullable;

/** A database's failure, by what to do about it. The message names the store, and holds no secret. */
public abstract sealed class StoreException extends RuntimeException {
    private static final long serialVersionUID = 1L;

    private StoreException(String message, @Nullable Throwable cause) {
        super(message, cause);
    }

    /** A lost connection, a lock, a deadlock, a row that another writer took first: try again. */
    public static sealed class Outage extends StoreException {
        private static final long serialVersionUID = 1L;

        public Outage(String message, @Nullable Throwable cause) {
            super(message, cause);
        }
    }

    /** A statement's time limit, or the server's memory: try again with less. */
    public static final class Overload extends Outage {
        private static final long serialVersionUID = 1L;

        public Overload(String message, @Nullable Throwable cause) {
            super(message, cause);
        }
    }

    /** A wrong password, a missing right or table, a full disk, a newer format: someone must act. */
    public static final class Setup extends StoreException {
        private static final long serialVersionUID = 1L;

        public Setup(String message, @Nullable Throwable cause) {
            super(message, cause);
        }
    }

    /** There is no store at the address, and the caller did not want one made. */
    public static final class Absent extends StoreException {
        private static final long serialVersionUID = 1L;

        public Absent(String message) {
            super(message, null);
        }
    }
}
