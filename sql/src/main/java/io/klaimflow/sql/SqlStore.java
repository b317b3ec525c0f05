package io.klaimflow.sql;

import io.klaimflow.lang.value.Limits;
import io.klaimflow.lang.value.Shape;
import io.klaimflow.runtime.model.Space;
import io.klaimflow.runtime.model.UserTable;
import io.klaimflow.runtime.store.Activity;
import io.klaimflow.runtime.store.Calls;
import io.klaimflow.runtime.store.Capture;
import io.klaimflow.runtime.store.Catalog;
import io.klaimflow.runtime.store.Continuations;
import io.klaimflow.runtime.store.Cursors;
import io.klaimflow.runtime.store.DeadLetters;
import io.klaimflow.runtime.store.Keys;
import io.klaimflow.runtime.store.LargeValues;
import io.klaimflow.runtime.store.Ledger;
import io.klaimflow.runtime.store.LockSet;
import io.klaimflow.runtime.store.ReadyQueue;
import io.klaimflow.runtime.store.Spaces;
import io.klaimflow.runtime.store.Store;
import io.klaimflow.runtime.store.StoreException;
import io.klaimflow.runtime.store.Transaction;
import io.klaimflow.runtime.store.UserRows;
import io.klaimflow.runtime.store.Waiters;
import io.klaimflow.sql.Session.Access;
import java.nio.charset.StandardCharsets;
import java.util.Collections;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.SortedMap;
import java.util.WeakHashMap;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.function.Predicate;

/** A store in a SQL database. */
final class SqlStore implements Store {
    private static final int CONNECTIONS = 16;

    private final Dialect dialect;
    private final String id;
    private final Pool writers;
    private final Pool readers;
    private final Matchers matchers;
    private final UserTables userTables;

    /** The connections that are known to reach this store. A borrowed one comes again and again. */
    private final Set<Object> checked = Collections.synchronizedSet(Collections.newSetFromMap(new WeakHashMap<>()));

    private SqlStore(Dialect dialect, String id) {
        this.dialect = dialect;
        this.id = id;
        matchers = new Matchers(dialect);
        userTables = new UserTables(dialect);
        readers = new Pool(dialect.address(), CONNECTIONS, this::reconnect);
        writers = dialect.hasOneWriter() ? new Pool(dialect.address(), 1, this::reconnect) : readers;
    }

    static SqlStore open(Dialect dialect, boolean create) {
        Session first = dialect.connect(create);
        try {
            if (create) {
                Schema.migrate(dialect, first);
            }
            Optional<String> found = first.transact(Access.READ, session -> Schema.storeId(dialect, session));
            if (found.isEmpty() && !create) {
                throw new StoreException.Absent("there is no store at " + dialect.address());
            }
            first.adopt();
            String id = found.orElseGet(() -> first.transact(Access.DEFINE, session -> Schema.storeId(dialect, session)
                    .orElseGet(() -> Schema.create(dialect, session))));
            SqlStore store = new SqlStore(dialect, id);
            store.writers.keep(first);
            return store;
        } catch (RuntimeException e) {
            first.close();
            throw e;
        }
    }

    /** Another connection, to what must still be the same store. */
    private Session reconnect() {
        Session session;
        try {
            session = dialect.connect(false);
        } catch (StoreException.Absent e) {
            throw new StoreException.Setup(address() + ": the store was removed while it was in use", e);
        }
        try {
            if (!checked.contains(session.line())) {
                if (!session.transact(Access.READ, s -> Schema.storeId(dialect, s))
                        .equals(Optional.of(id))) {
                    throw session.refusal("the store was removed or replaced while it was in use");
                }
                checked.add(session.line());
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
        return writers.transact(Access.WRITE, session -> work.apply(new Tables(session)));
    }

    @Override
    public <T> T read(Function<Transaction, T> work) {
        return readers.transact(Access.READ, session -> work.apply(new Tables(session)));
    }

    @Override
    public List<Space> spaces() {
        return readers.transact(Access.READ, session -> registered(session).stream()
                .filter(space -> dialect.exists(session, Names.table(space)))
                .sorted()
                .toList());
    }

    private static List<Space> registered(Session session) {
        return session.list("SELECT name FROM klaim_space", row -> new Space(row.getString(1)));
    }

    @Override
    public void create(Space space) {
        if (!space.equals(Space.FRESH)) {
            define(session -> isRegistered(session, space) && dialect.exists(session, Names.table(space)), session -> {
                dialect.createSpace(session, space);
                session.update("INSERT INTO klaim_space (name) VALUES (?) ON CONFLICT DO NOTHING", space.name());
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
                session -> dialect.matcher(session, space, shape).isIndexed(),
                session -> dialect.createIndex(session, space, shape));
    }

    @Override
    public void watch(Space space, String program) {
        define(
                session -> dialect.exists(session, Names.watch(space, program)),
                session -> dialect.createWatch(session, space, program));
    }

    @Override
    public void check(UserTable table) {
        readers.transact(Access.READ, session -> userTables.rowsAfresh(session, table));
    }

    @Override
    public void install(Capture capture) {
        create(capture.space());
        define(
                session -> false,
                session -> dialect.capture(session, capture).statements().forEach(session::execute));
    }

    Inlet inlet(Space space) {
        String schema = readers.transact(Access.READ, dialect::schemaOf);
        return new Inlet(address(), id, schema, space, dialect.words());
    }

    /** Makes something unless it is there. Only making it takes a lock, and under that it is looked for again. */
    private void define(Predicate<Session> isThere, Consumer<Session> make) {
        if (!readers.transact(Access.READ, isThere::test)) {
            writers.transact(Access.DEFINE, session -> {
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

    private final class Tables implements Transaction {
        private final Session session;

        Tables(Session session) {
            this.session = session;
        }

        @Override
        public Spaces spaces() {
            return new SqlSpaces(session, dialect, matchers);
        }

        @Override
        public void lock(LockSet locks) {
            SortedMap<String, LockSet.Mode> named =
                    dialect.hasOneWriter() ? Collections.emptySortedMap() : locks.resolve(this::name);
            if (!named.isEmpty()) {
                dialect.lock(session, named);
            }
        }

        /** Locks span the database, which may hold other stores. Those have spaces of their own, but share the user's tables. */
        private String name(LockSet.Resource resource) {
            if (resource instanceof LockSet.OfTable table) {
                return "table " + rows(table.table()).traits().identity();
            } else if (resource instanceof LockSet.OfKeys keys) {
                return id + " keys " + keys.owner().locality() + " "
                        + keys.owner().program();
            }
            return id + Names.table(((LockSet.OfSpace) resource).space());
        }

        @Override
        public void keepAlive() {
            session.firstLong("SELECT 1");
        }

        @Override
        public Continuations continuations() {
            return new SqlContinuations(session);
        }

        @Override
        public Keys keys() {
            return new SqlKeys(session, dialect.words());
        }

        @Override
        public LargeValues values() {
            return new SqlLargeValues(session);
        }

        @Override
        public Savepoint savepoint() {
            return session.savepoint();
        }

        @Override
        public UserRows rows(UserTable table) {
            return userTables.rows(session, table);
        }

        @Override
        public Calls calls() {
            return new SqlCalls(session);
        }

        @Override
        public Cursors cursors() {
            return new SqlCursors(session);
        }

        @Override
        public Ledger ledger() {
            return new SqlLedger(session);
        }

        @Override
        public ReadyQueue ready() {
            return new SqlReadyQueue(session);
        }

        @Override
        public Waiters waiters() {
            return new SqlWaiters(session, dialect.words());
        }

        @Override
        public DeadLetters dead() {
            return new SqlDeadLetters(session);
        }

        @Override
        public Activity activity() {
            return new SqlActivity(session);
        }

        @Override
        public Catalog catalog() {
            return new SqlCatalog(session);
        }
    }
}
