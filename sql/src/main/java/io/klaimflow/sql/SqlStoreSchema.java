package io.klaimflow.sql;

import io.klaimflow.lang.value.Limits;
import io.klaimflow.lang.value.Shape;
import io.klaimflow.runtime.model.Inbox;
import io.klaimflow.runtime.model.Space;
import io.klaimflow.runtime.model.UserTable;
import io.klaimflow.runtime.store.Capture;
import io.klaimflow.runtime.store.Catalog;
import io.klaimflow.runtime.store.StoreSchema;
import io.klaimflow.sql.dialect.Dialect;
import io.klaimflow.sql.dialect.Identifiers;
import io.klaimflow.sql.dialect.Session;
import io.klaimflow.sql.dialect.SessionPool;
import io.klaimflow.sql.dialect.TupleFinder;
import io.klaimflow.sql.store.InboxScripts;
import io.klaimflow.sql.store.MetadataCache;
import io.klaimflow.sql.store.SqlCatalog;
import java.nio.charset.StandardCharsets;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Consumer;
import java.util.function.Predicate;
import java.util.stream.Collectors;

/** Makes and drops the tables, indexes and triggers of spaces. */
record SqlStoreSchema(Dialect dialect, SessionPool readers, SessionPool writers, MetadataCache metadata)
        implements StoreSchema {
    private static final String USE = " FROM klaim_index_use WHERE space = ? AND shape = ? AND program = ?";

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
            change(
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
    public void index(Space space, Shape shape, String user) {
        Predicate<Session> isUsed = session -> session.hasRows("SELECT 1" + USE, space.name(), shape.code(), user);
        change(
                session -> isUsed.test(session)
                        && dialect.finder(session, space, shape).isIndexed(),
                session -> {
                    if (!isUsed.test(session)) {
                        session.update(
                                "INSERT INTO klaim_index_use (space, shape, program) VALUES (?, ?, ?)",
                                space.name(),
                                shape.code(),
                                user);
                    }
                    TupleFinder finder = dialect.finder(session, space, shape);
                    if (!finder.isIndexed()) {
                        finder.createIndex(session);
                    }
                });
    }

    @Override
    public Map<Space, Set<Shape>> indexed(String program) {
        return readers
                .transact(
                        Session.Mode.READ,
                        session -> session.list(
                                "SELECT space, shape FROM klaim_index_use WHERE program = ?",
                                row -> Map.entry(new Space(row.getString(1)), Shape.of(row.getString(2))),
                                program))
                .stream()
                .collect(Collectors.groupingBy(
                        Map.Entry::getKey, Collectors.mapping(Map.Entry::getValue, Collectors.toSet())));
    }

    @Override
    public void release(Space space, Shape shape, String program, Consumer<Catalog> guard) {
        change(session -> false, session -> {
            guard.accept(new SqlCatalog(session));
            session.update("DELETE" + USE, space.name(), shape.code(), program);
            Set<Shape> sought = Set.copyOf(session.list(
                    "SELECT shape FROM klaim_index_use WHERE space = ?",
                    row -> Shape.of(row.getString(1)),
                    space.name()));
            if (!sought.contains(shape)) {
                dialect.dropIndex(session, space, shape, sought);
            }
        });
    }

    @Override
    public void watch(Space space, String program) {
        change(
                session -> dialect.exists(session, Identifiers.watch(space, program)),
                session -> dialect.createWatch(session, space, program));
    }

    @Override
    public void unwatch(Space space, String program, Consumer<Catalog> guard) {
        change(session -> !dialect.exists(session, Identifiers.watch(space, program)), session -> {
            guard.accept(new SqlCatalog(session));
            // The arrivals go first, so that the space's writers do not wait while millions are deleted.
            String arrivals = "DELETE FROM klaim_arrival WHERE program = ? AND space = ?";
            session.update(arrivals, program, space.name());
            dialect.dropWatch(session, space, program);
            session.update(arrivals, program, space.name());
        });
    }

    @Override
    public void check(UserTable table) {
        readers.transact(Session.Mode.READ, session -> metadata.rowsAfresh(session, table));
    }

    @Override
    public void apply(List<Capture.Step> steps) {
        change(session -> false, session -> {
            dialect.captures().lock(session, steps);
            new InboxScripts(dialect, session).of(steps).forEach(session::execute);
        });
    }

    @Override
    public void createInbox(Inbox inbox) {
        change(
                session -> dialect.exists(session, Identifiers.inbox(inbox)),
                session -> dialect.alter(
                        session,
                        () -> new InboxScripts(dialect, session).create(inbox).forEach(session::execute)));
    }

    @Override
    public boolean dropInbox(Inbox inbox, boolean onlyIfEmpty, Consumer<Catalog> guard) {
        return writers.transact(Session.Mode.DDL, session -> {
            guard.accept(new SqlCatalog(session));
            String table = Identifiers.inbox(inbox);
            if (onlyIfEmpty && dialect.exists(session, table)) {
                dialect.lockTable(session, table);
                if (session.hasRows("SELECT 1 FROM " + table + " LIMIT 1")) {
                    return false;
                }
            }
            dialect.alter(
                    session,
                    () -> new InboxScripts(dialect, session).drop(inbox).forEach(session::execute));
            return true;
        });
    }

    /** Only a change takes the schema's lock, and it checks again under that. */
    private void change(Predicate<Session> isDone, Consumer<Session> change) {
        if (!readers.transact(Session.Mode.READ, isDone::test)) {
            writers.transact(Session.Mode.DDL, session -> {
                if (!isDone.test(session)) {
                    change.accept(session);
                }
                return true;
            });
        }
    }
}
