package io.klaimflow.sql;

import io.klaimflow.runtime.model.Space;
import io.klaimflow.runtime.store.Driver;
import io.klaimflow.runtime.store.Store;
import io.klaimflow.runtime.store.StoreException;
import io.klaimflow.runtime.store.StoreSchema;
import io.klaimflow.runtime.store.Transaction;
import io.klaimflow.sql.dialect.Dialect;
import io.klaimflow.sql.dialect.Session;
import io.klaimflow.sql.dialect.SessionPool;
import io.klaimflow.sql.schema.Schema;
import io.klaimflow.sql.store.MetadataCache;
import io.klaimflow.sql.store.SqlTransaction;
import java.util.Collections;
import java.util.Optional;
import java.util.Set;
import java.util.WeakHashMap;
import java.util.function.Function;
import java.util.function.ToLongFunction;

/** A store in a SQL database. */
final class SqlStore implements Store {
    private static final int CONNECTIONS = 16;

    private final Dialect dialect;
    private final String id;
    private final ToLongFunction<Session> clock;
    private final SessionPool writers;
    private final SessionPool readers;
    private final MetadataCache metadata;

    /** The connections that are known to reach this store, so that one from the user's pool is checked only once. */
    private final Set<Object> checked = Collections.synchronizedSet(Collections.newSetFromMap(new WeakHashMap<>()));

    private SqlStore(Dialect dialect, String id, ToLongFunction<Session> clock) {
        this.clock = clock;
        this.dialect = dialect;
        this.id = id;
        metadata = new MetadataCache(dialect);
        readers = new SessionPool(dialect.address(), CONNECTIONS, this::reconnect);
        writers = dialect.hasOneWriter() ? new SessionPool(dialect.address(), 1, this::reconnect) : readers;
    }

    static SqlStore open(Dialect dialect, Driver.Access access, ToLongFunction<Session> clock) {
        boolean create = access == Driver.Access.CREATE;
        Session first = dialect.connect(create);
        try {
            if (access != Driver.Access.LOOK) {
                Schema.migrate(dialect, first);
            }
            Optional<String> found = first.transact(Session.Mode.READ, session -> Schema.storeId(dialect, session));
            if (found.isEmpty() && !create) {
                throw new StoreException.Absent("there is no store at " + dialect.address());
            }
            first.prepareDatabase();
            String id =
                    found.orElseGet(() -> first.transact(Session.Mode.DDL, session -> Schema.storeId(dialect, session)
                            .orElseGet(() -> Schema.create(dialect, session))));
            SqlStore store = new SqlStore(dialect, id, clock);
            store.writers.keep(first);
            return store;
        } catch (RuntimeException e) {
            first.close();
            throw e;
        }
    }

    /** Opens another connection, and checks that the store has not been removed or replaced. */
    private Session reconnect() {
        Session session;
        try {
            session = dialect.connect(false);
        } catch (StoreException.Absent e) {
            throw new StoreException.Setup(address() + ": the store was removed while it was in use", e);
        }
        try {
            if (!checked.contains(session.physicalConnection())) {
                if (!session.transact(Session.Mode.READ, s -> Schema.storeId(dialect, s))
                        .equals(Optional.of(id))) {
                    throw session.refusal("the store was removed or replaced while it was in use");
                }
                checked.add(session.physicalConnection());
            }
            return session;
        } catch (RuntimeException e) {
            session.close();
            throw e;
        }
    }

    @Override
    public String id() {
        return id;
    }

    @Override
    public String address() {
        return dialect.address();
    }

    @Override
    public <T> T write(Function<Transaction, T> work) {
        return writers.transact(
                Session.Mode.WRITE, session -> work.apply(new SqlTransaction(session, dialect, metadata, id, clock)));
    }

    @Override
    public <T> T read(Function<Transaction, T> work) {
        return readers.transact(
                Session.Mode.READ, session -> work.apply(new SqlTransaction(session, dialect, metadata, id, clock)));
    }

    @Override
    public Watch watch(Runnable action) {
        return WriteWatcher.start(this::reconnect, action);
    }

    @Override
    public StoreSchema schema() {
        return new SqlStoreSchema(dialect, readers, writers, metadata);
    }

    SpaceWriter writer(Space space) {
        return new SpaceWriter(dialect, id, readers.transact(Session.Mode.READ, dialect::schemaOf), space);
    }

    @Override
    public void close() {
        readers.close();
        writers.close();
    }
}
