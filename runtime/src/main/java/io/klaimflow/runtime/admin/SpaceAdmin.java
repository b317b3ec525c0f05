package io.klaimflow.runtime.admin;

import io.klaimflow.lang.syntax.Spelling;
import io.klaimflow.lang.value.Hashes;
import io.klaimflow.lang.value.Json;
import io.klaimflow.lang.value.Pattern;
import io.klaimflow.lang.value.Value;
import io.klaimflow.runtime.error.Refusal;
import io.klaimflow.runtime.model.Limit;
import io.klaimflow.runtime.model.Page;
import io.klaimflow.runtime.model.Seek;
import io.klaimflow.runtime.model.Space;
import io.klaimflow.runtime.model.SpaceColumn;
import io.klaimflow.runtime.plan.PlanJson;
import io.klaimflow.runtime.program.SpaceRef;
import io.klaimflow.runtime.site.Sites;
import io.klaimflow.runtime.store.Catalog;
import io.klaimflow.runtime.store.Inboxes;
import io.klaimflow.runtime.store.LockSet;
import io.klaimflow.runtime.store.Spaces;
import io.klaimflow.runtime.store.Store;
import io.klaimflow.runtime.store.StoreException;
import io.klaimflow.runtime.store.StoreSchema;
import io.klaimflow.runtime.store.Transaction;
import java.nio.charset.StandardCharsets;
import java.security.MessageDigest;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.HexFormat;
import java.util.IdentityHashMap;
import java.util.Iterator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.function.BiPredicate;
import java.util.function.Consumer;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** Puts tuples into spaces and gets them out, in memory that does not grow with their number. */
public final class SpaceAdmin {
    private static final Limit CHUNK = new Limit(10_000, 2L << 20);

    private final Sites sites;

    /**
     * Tuples for one space.
     *
     * @param tuples may be walked more than once, and inside a transaction, so it must not wait for anything
     * @param columns is null if the tuples do not come from a file with columns
     */
    public record Load(
            String space,
            Iterable<List<Value>> tuples,
            @Nullable Columns columns) {
        public Load(String space, Iterable<List<Value>> tuples) {
            this(space, tuples, null);
        }
    }

    /**
     * What a load does to the columns of its space, in the transaction that adds its tuples. It fails with
     * {@link ColumnsChanged} unless the space has either list.
     *
     * @param before those that the space had when the file was read
     */
    public record Columns(List<SpaceColumn> before, List<SpaceColumn> after) {}

    /** @param pattern null matches every tuple */
    public record Query(String space, @Nullable Pattern pattern, long limit, boolean take) {}

    /** Receives matches, oldest first. */
    public interface Sink {
        /** Comes before the first match, outside any transaction. The columns cost a query, if they are asked for. */
        default void begin(Supplier<List<SpaceColumn>> columns) {}

        /** Tuples that are being taken leave their space only after this has returned. */
        void accept(List<List<Value>> tuples);

        /** A row that another program wrote and that is no tuple. It stays where it is. */
        void unreadable(Spaces.Unreadable row);
    }

    public SpaceAdmin(Sites sites) {
        this.sites = sites;
    }

    /** Adds the tuples, in one transaction for each store, and gives their number. Stores and spaces are made as needed. */
    public long put(List<Load> loads) {
        loads.forEach(load -> create(load.space()));
        return add(loads);
    }

    /**
     * Like {@link #put}, but it leaves out what a run of the program has loaded since the last drain, so that a command can be repeated
     * after a crash.
     *
     * @param skipped hears of each load that is left out
     */
    public long putOnce(String program, List<Load> loads, Consumer<Load> skipped) {
        IdentityHashMap<Load, String> hashes = new IdentityHashMap<>();
        Map<List<String>, Integer> equal = new HashMap<>();
        for (Load load : loads) {
            create(load.space());
            String hash = hash(load);
            hashes.put(load, hash + "-" + equal.merge(List.of(load.space(), hash), 1, Integer::sum));
        }
        IdentityHashMap<Load, Boolean> isNew = new IdentityHashMap<>();
        long added = add(loads, (tx, load) -> {
            boolean first = tx.catalog().markLoaded(program, load.space(), Objects.requireNonNull(hashes.get(load)));
            isNew.put(load, first);
            return first;
        });
        loads.stream().filter(load -> !isNew.getOrDefault(load, true)).forEach(skipped);
        return added;
    }

    /**
     * The spaces beside which one of this name would be made, or none if it is there.
     *
     * @throws Refusal if it is not there, and a program that has run knows the name as a table or a queue
     */
    public List<String> neighboursIfNew(String space) {
        if (exists(space)) {
            return List.of();
        }
        try {
            Store store = sites.open(siteOf(SpaceRef.of(space)), false);
            for (Catalog.SavedPlan saved : store.read(tx -> tx.catalog().plans())) {
                String table = PlanJson.read(saved.json()).tables().get(space);
                if (table != null) {
                    throw new Refusal("'" + space + "' is no space: in " + saved.program() + " it stands for the table "
                            + table + ". Read and write that with SQL");
                }
            }
            for (Inboxes.Listed listed : store.read(tx -> tx.inboxes().all())) {
                if (listed.inbox().locality().equals(space)) {
                    throw new Refusal(
                            "'" + space + "' is no space: in " + listed.inbox().program()
                                    + " it is a webhook or a table's changes, which only that program reads");
                }
            }
            return store.schema().spaces().stream().map(Space::name).toList();
        } catch (StoreException.Absent e) {
            return List.of();
        }
    }

    /** The columns that files have given the space. A new space has none, and a fresh one never has. */
    public List<SpaceColumn> columns(String space) {
        SpaceRef target = SpaceRef.of(space);
        try {
            return target.fresh()
                    ? List.of()
                    : sites.open(siteOf(target), false).read(tx -> tx.catalog().columns(target.space()));
        } catch (StoreException.Absent e) {
            return List.of();
        }
    }

    /** Makes the space and its store unless they are there, and gives the store. */
    public Store create(String space) {
        SpaceRef target = SpaceRef.of(space);
        Store store = sites.open(siteOf(target), true);
        store.schema().create(target.space());
        return store;
    }

    /** See {@link StoreSchema#index}. */
    public void index(String space, Pattern pattern) {
        SpaceRef target = SpaceRef.of(space);
        create(space).schema().index(target.space(), target.wrap(pattern).shape(), StoreSchema.FOR_GOOD);
    }

    /** Like {@link #put}, for spaces that are known to be there. */
    public long add(List<Load> loads) {
        return add(loads, (tx, load) -> true);
    }

    /** Adds a tuple to the space of that name in this store, wherever the settings put the name. */
    public static void addTo(Store store, String space, List<Value> tuple) {
        StoreAccess.write(store, tx -> add(tx, new Load(space, List.of(tuple))));
    }

    private static String hash(Load load) {
        MessageDigest digest = Hashes.sha256();
        load.tuples().forEach(tuple -> digest.update(Json.writeTuple(tuple).getBytes(StandardCharsets.UTF_8)));
        return HexFormat.of().formatHex(digest.digest());
    }

    private long add(List<Load> loads, BiPredicate<Transaction, Load> wanted) {
        Map<String, List<Load>> bySite = new LinkedHashMap<>();
        for (Load load : loads) {
            bySite.computeIfAbsent(siteOf(SpaceRef.of(load.space())), site -> new ArrayList<>())
                    .add(load);
        }
        long added = 0;
        for (var site : bySite.entrySet()) {
            added += StoreAccess.write(sites.open(site.getKey(), true), tx -> {
                setColumns(tx, site.getValue());
                return site.getValue().stream()
                        .mapToLong(load -> wanted.test(tx, load) ? add(tx, load) : 0)
                        .sum();
            });
        }
        return added;
    }

    /** Goes by the spaces' names, so that two commands cannot deadlock, and keeps the order of one space's loads. */
    private static void setColumns(Transaction tx, List<Load> loads) {
        for (Load load :
                loads.stream().sorted(Comparator.comparing(Load::space)).toList()) {
            Columns columns = load.columns();
            SpaceRef target = SpaceRef.of(load.space());
            if (columns == null || target.fresh()) {
                continue;
            }
            List<SpaceColumn> present = tx.catalog().columns(target.space());
            if (!present.equals(columns.after())) {
                if (!present.equals(columns.before())) {
                    throw new ColumnsChanged(load.space());
                }
                tx.catalog().setColumns(target.space(), columns.after());
            }
        }
    }

    private static long add(Transaction tx, Load load) {
        SpaceRef target = SpaceRef.of(load.space());
        long added = 0;
        Iterator<List<Value>> tuples = load.tuples().iterator();
        while (tuples.hasNext()) {
            List<List<Value>> chunk = new ArrayList<>();
            long bytes = 0;
            while (chunk.size() < CHUNK.rows() && bytes < CHUNK.bytes() && tuples.hasNext()) {
                List<Value> tuple = tuples.next();
                chunk.add(target.wrap(tuple));
                for (Value field : tuple) {
                    bytes += field.weight();
                }
            }
            tx.spaces().add(target.space(), chunk);
            added += chunk.size();
        }
        return added;
    }

    /** Whether the space and its store are there. Every fresh space is, once the default store is. */
    public boolean exists(String space) {
        SpaceRef target = SpaceRef.of(space);
        try {
            Store store = sites.open(siteOf(target), false);
            return target.fresh() || store.schema().spaces().contains(target.space());
        } catch (StoreException.Absent e) {
            return false;
        }
    }

    /**
     * Like {@link #find}.
     *
     * @throws Refusal if there is no such space
     */
    public long get(Query query, Sink sink) {
        String space = query.space();
        Store store = sites.open(siteOf(SpaceRef.of(space)), false);
        if (!exists(space)) {
            List<String> names = neighboursIfNew(space);
            throw new Refusal("there is no space '" + space + "' in " + store.address() + "; "
                    + Spelling.hint(space, names, "'klaim status' lists the spaces"));
        }

        return find(query, sink);
    }

    /** Hands over the matches a page at a time, and gives their number. The space is known to be there. */
    public long find(Query query, Sink sink) {
        SpaceRef target = SpaceRef.of(query.space());
        Store store = sites.open(siteOf(target), false);
        long count = 0;
        Page<Spaces.Row> page = new Page<>(List.of(), Seek.START, true);
        while (page.more() && count < query.limit()) {
            long afterId = page.lastId();
            int rows = (int) Math.min(StoreAccess.PAGE.rows(), query.limit() - count);
            page = store.read(tx -> matches(tx, query, afterId, rows, sink::unreadable));
            if (page.rows().isEmpty()) {
                continue;
            }
            if (count == 0) {
                sink.begin(() -> columns(query.space()));
            }
            if (query.take()) {
                // The look above took no lock, so that waiting for a match holds up no running program.
                page = StoreAccess.write(store, tx -> take(tx, query, afterId, rows, sink));
            } else {
                sink.accept(tuples(target, page));
            }
            count += page.rows().size();
        }
        return count;
    }

    private static Page<Spaces.Row> take(Transaction tx, Query query, long afterId, int rows, Sink sink) {
        SpaceRef target = SpaceRef.of(query.space());
        tx.lock(LockSet.exclusive(target.space()));
        Page<Spaces.Row> page = matches(tx, query, afterId, rows, reported -> {});
        if (!page.rows().isEmpty()) {
            tx.spaces()
                    .remove(
                            target.space(),
                            page.rows().stream().map(Spaces.Row::id).toList());
            // Last, so that a transaction that starts over has handed over nothing, and a sink that fails undoes it.
            sink.accept(tuples(target, page));
        }
        return page;
    }

    private static Page<Spaces.Row> matches(
            Transaction tx, Query query, long afterId, int rows, Consumer<Spaces.Unreadable> unreadable) {
        SpaceRef target = SpaceRef.of(query.space());
        if (query.pattern() != null) {
            Pattern pattern = target.wrap(query.pattern());
            List<Seek<List<Value>>> seek = List.of(new Seek<>(pattern.key(), afterId, rows));
            Page<Spaces.Row> page = tx.spaces()
                    .find(target.space(), pattern.shape(), seek, StoreAccess.PAGE.bytes())
                    .get(0);
            page.rows().stream()
                    .filter(row -> row.unreadable() != null)
                    .forEach(row -> unreadable.accept(
                            new Spaces.Unreadable(row.id(), "", Objects.requireNonNull(row.unreadable()))));
            return new Page<>(
                    page.rows().stream().filter(row -> row.unreadable() == null).toList(), page.lastId(), page.more());
        }
        Spaces.Rows scanned = tx.spaces().scan(target.space(), afterId, Long.MAX_VALUE, StoreAccess.PAGE);
        List<Spaces.Row> own = scanned.readable().stream()
                .filter(row -> !target.fresh() || row.tuple().get(0).equals(new Value.Str(query.space())))
                .limit(rows)
                .toList();
        long lastId =
                own.size() == rows ? own.get(rows - 1).id() : scanned.lastId().orElse(afterId);
        scanned.unreadable().stream().filter(row -> row.id() <= lastId).forEach(unreadable);
        return new Page<>(own, lastId, lastId != afterId);
    }

    private static List<List<Value>> tuples(SpaceRef target, Page<Spaces.Row> page) {
        return page.rows().stream().map(row -> target.unwrap(row.tuple())).toList();
    }

    private String siteOf(SpaceRef target) {
        return target.fresh() ? Sites.DEFAULT : sites.siteOf(target.space().name());
    }
}
