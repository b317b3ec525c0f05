package io.klaimflow.sql.dialect;

import io.klaimflow.runtime.store.StoreException;
import java.sql.SQLException;

/** What a database's error means. Each database has one table that says which of these its codes are. */
public enum ErrorKind {
    /** One row's data is at fault. Where no row of a user's table is being written, that stops the run like {@link #SETUP}. */
    ROW,
    OUTAGE,
    /** The transaction asked too much, and a smaller one may pass. */
    TOO_LARGE,
    SETUP;

    public StoreException exception(String message, SQLException cause) {
        return switch (this) {
            case OUTAGE -> new StoreException.Outage(message, cause);
            case TOO_LARGE -> new StoreException.Overload(message, cause);
            case ROW, SETUP -> new StoreException.Setup(message, cause);
        };
    }
}
