package io.klaimflow.api.internal;

import io.klaimflow.api.InDoubtException;
import io.klaimflow.api.Space;
import io.klaimflow.api.Template;
import io.klaimflow.api.Tuple;
import io.klaimflow.lang.value.Value;
import io.klaimflow.runtime.admin.SpaceAdmin;
import io.klaimflow.runtime.program.SpaceRef;
import io.klaimflow.runtime.store.Spaces;
import io.klaimflow.runtime.store.StoreException;
import io.klaimflow.sql.SpaceWriter;
import java.sql.Connection;
import java.sql.SQLException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;

/** A space that is known to be there. */
record StoredSpace(String name, SpaceAdmin tuples, SpaceWriter writer, Lifetime lifetime) implements Space {
    @Override
    public void outAll(List<Tuple> added) {
        SpaceAdmin.Load load = new SpaceAdmin.Load(name, values(added));
        lifetime.run(() -> tuples.add(List.of(load)));
    }

    @Override
    public void outAll(Connection connection, List<Tuple> added) throws SQLException {
        lifetime.requireOpen();
        SpaceRef target = SpaceRef.of(name);
        writer.add(connection, values(added).stream().map(target::wrap).toList());
    }

    @Override
    public Optional<Tuple> inp(Connection connection, Template template) throws SQLException {
        lifetime.requireOpen();
        SpaceRef target = SpaceRef.of(name);
        return writer.take(connection, target.wrap(Patterns.of(template.fields())))
                .map(tuple -> Tuple.from(PlainValues.plain(target.unwrap(tuple))));
    }

    private static List<List<Value>> values(List<Tuple> tuples) {
        return tuples.stream().map(tuple -> PlainValues.tuple(tuple.fields())).toList();
    }

    @Override
    public Optional<Tuple> in(Template template, Duration timeout) throws InterruptedException {
        return await(query(template, 1, true), timeout);
    }

    @Override
    public Optional<Tuple> inp(Template template) {
        return find(query(template, 1, true)).stream().findFirst();
    }

    @Override
    public Optional<Tuple> read(Template template, Duration timeout) throws InterruptedException {
        return await(query(template, 1, false), timeout);
    }

    @Override
    public Optional<Tuple> readp(Template template) {
        return readAll(template, 1).stream().findFirst();
    }

    @Override
    public List<Tuple> readAll(Template template, int limit) {
        if (limit < 0) {
            throw new IllegalArgumentException("the limit cannot be negative: " + limit);
        }
        return find(query(template, limit, false));
    }

    @Override
    public void index(Template template) {
        lifetime.run(() -> tuples.index(name, Patterns.of(template.fields())));
    }

    private SpaceAdmin.Query query(Template template, int limit, boolean take) {
        return new SpaceAdmin.Query(name, Patterns.of(template.fields()), limit, take);
    }

    private List<Tuple> find(SpaceAdmin.Query query) {
        Matches matches = new Matches(new ArrayList<>());
        lifetime.run(() -> search(query, matches));
        return List.copyOf(matches.found());
    }

    private Optional<Tuple> await(SpaceAdmin.Query query, Duration timeout) throws InterruptedException {
        Matches matches = new Matches(new ArrayList<>());
        return lifetime.repeat(() -> search(query, matches) > 0, timeout)
                ? Optional.of(matches.found().get(0))
                : Optional.empty();
    }

    private long search(SpaceAdmin.Query query, Matches matches) {
        try {
            return tuples.find(query, matches);
        } catch (StoreException.Outage outage) {
            // A tuple that is being taken is handed over last, so only the commit can have failed.
            if (query.take() && !matches.found().isEmpty()) {
                throw new InDoubtException(
                        String.valueOf(outage.getMessage()), matches.found().get(0), outage);
            }
            throw outage;
        }
    }

    @Override
    public String toString() {
        return name;
    }

    private record Matches(List<Tuple> found) implements SpaceAdmin.Sink {
        @Override
        public void accept(List<List<Value>> page) {
            page.forEach(tuple -> found.add(Tuple.from(PlainValues.plain(tuple))));
        }

        @Override
        public void unreadable(Spaces.Unreadable row) {
            // It matches no template.
        }
    }
}
