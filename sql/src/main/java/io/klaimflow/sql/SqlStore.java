package io.klaimflow.sql;

import io.klaimflow.lang.value.Limits;
import io.klaimflow.lang.value.Shape;
import io.klaimflow.runtime.model.Space;
import io.klaimflow.runtime.model.UserTable;
import io.klaimflow.runtime.store.Capture;
import io.klaimflow.runtime.store.Driver;
import io.klaimflow.runtime.store.Store;
import io.klaimflow.runtime.store.StoreException;
import io.klaimflow.runtime.store.StoreSchema;
import io.klaimflow.runtime.store.Transaction;
import io.klaimflow.sql.dialect.Dialect;
import io.klaimflow.sql.dialect.Identifiers;
import io.klaimflow.sql.dialect.Session;
import io.klaimflow.sql.dialect.SessionPool;
import io.klaimflow.sql.schema.Schema;
import io.klaimflow.sql.store.MetadataCache;
import io.klaimflow.sql.store.SqlTransaction;
import java.nio.charset.StandardCharsets;
import java.util.Collections;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.WeakHashMap;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.function.Predicate;

/** A store in a SQL database. */
final class SqlStore implements Store, StoreSchema {
    private static final int CONNECTIONS = 16;

    private final Dialect dialect;
    private final String id;
    private final SessionPool writers;
    private final SessionPool readers;
    private final MetadataCache metadata;

    /** The connections that are known to reach this store, so that one from the user's pool is checked only once. */
    private final Set<Object> checked = Collections.synchronizedSet(Collections.newSetFromMap(new WeakHashMap<>()));

    private SqlStore(Dialect dialect, String id) {
        this.dialect = dialect;
        this.id = id;
        metadata = new MetadataCache(dialect);
        readers = new SessionPool(dialect.address(), CONNECTIONS, this::reconnect);
        writers = dialect.hasOneWriter() ? new SessionPool(dialect.address(), 1, this::reconnect) : readers;
    }

    static SqlStore open(Dialect dialect, Driver.Access access) {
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
            SqlStore store = new SqlStore(dialect, id);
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
                Session.Mode.WRITE, session -> work.apply(new SqlTransaction(session, dialect, metadata, id)));
    }

    @Override
    public <T> T read(Function<Transaction, T> work) {
        return readers.transact(
                Session.Mode.READ, session -> work.apply(new SqlTransaction(session, dialect, metadata, id)));
    }

    @Override
    public StoreSchema schema() {
        return this;
    }

    @Override
    public List<Space> spaces() {
        return readers.transact(Session.Mode.READ, session -> registered(session).stream()
                .filter(space -> dialect.exists(session, Identifiers.table(space)))
                .sorted()
                .toList());
    }

    private static List<Space> registered(Session session) {
        return session.list("SELECT name FROM klaim_space", row -> new Space(row.getString(1)));
    }

    @Override
    public void create(Space space) {
        if (!space.equals(Space.FRESH)) {
            define(
                    session -> isRegistered(session, space) && dialect.exists(session, Identifiers.table(space)),
                    session -> {
                        dialect.createSpace(session, space);
                        session.update(
                                "INSERT INTO klaim_space (name) VALUES (?) ON CONFLICT DO NOTHING", space.name());
                    });
        }
    }

    /** Refuses a name that cannot have a table of its own. */
    private static boolean isRegistered(Session session, Space space) {
        if (space.name().getBytes(StandardCharsets.UTF_8).length > Limits.MAX_LOCALITY_NAME_BYTES) {
            throw session.refusal("a locality's name can have at most " + Limits.MAX_LOCALITY_NAME_BYTES + " bytes");
        }
        List<Space> spaces = registered(session);
        for (Space other : spaces) {
            if (!other.equals(space) && other.name().equalsIgnoreCase(space.name())) {
                throw session.refusal("the space " + space.name() + " differs only in case from " + other.name()
                        + ", which is in this store already");
            }
        }
        return spaces.contains(space);
    }

    @Override
    public void index(Space space, Shape shape) {
        define(
                session -> dialect.finder(session, space, shape).isIndexed(),
                session -> dialect.finder(session, space, shape).createIndex(session));
    }

    @Override
    public void watch(Space space, String program) {
        define(
                session -> dialect.exists(session, Identifiers.watch(space, program)),
                session -> dialect.createWatch(session, space, program));
    }

    @Override
    public void check(UserTable table) {
        readers.transact(Session.Mode.READ, session -> metadata.rowsAfresh(session, table));
    }

    @Override
    public void install(Capture capture) {
        create(capture.space());
        define(
                session -> false,
                session -> dialect.capture(session, capture).statements().forEach(session::execute));
    }

    SpaceWriter writer(Space space) {
        return new SpaceWriter(dialect, id, readers.transact(Session.Mode.READ, dialect::schemaOf), space);
    }

    /**
     * Creates a table, index or trigger unless it exists. Only creating takes the schema's lock, and checks again under it.
     */
    private void define(Predicate<Session> isThere, Consumer<Session> make) {
        if (!readers.transact(Session.Mode.READ, isThere::test)) {
            writers.transact(Session.Mode.DDL, session -> {
                if (!isThere.test(session)) {
                    make.accept(session);
                }
                return true;
            });
        }
    }

    @Override
    public void close() {
        readers.close();
        writers.close();
    }
}
