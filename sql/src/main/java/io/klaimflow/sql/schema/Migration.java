package io.klaimflow.sql.schema;

import io.klaimflow.sql.dialect.Dialect;
import io.klaimflow.sql.dialect.Session;
import java.util.List;

/** One change of the store's layout. It runs in one transaction with the change of {@code klaim_store.format}. */
interface Migration {
    /** The first takes a store from format 1 to format 2, and so on. One that is released is never edited. */
    List<Migration> ALL = List.of(new MigrationTo2());

    void apply(Dialect dialect, Session session);
}
