package io.klaimflow.runtime.admin;

import io.klaimflow.lang.code.SourceLine;
import io.klaimflow.lang.code.Step;
import io.klaimflow.lang.code.Template;
import io.klaimflow.lang.value.FieldRule;
import io.klaimflow.lang.value.Json;
import io.klaimflow.lang.value.Value;
import io.klaimflow.runtime.event.HistoryRef;
import io.klaimflow.runtime.instance.Instance;
import io.klaimflow.runtime.instance.SecretMask;
import io.klaimflow.runtime.model.CauseCount;
import io.klaimflow.runtime.model.InstanceCount;
import io.klaimflow.runtime.model.InstanceState;
import io.klaimflow.runtime.model.StoredInstance;
import io.klaimflow.runtime.program.ProgramText;
import io.klaimflow.runtime.site.Sites;
import io.klaimflow.runtime.store.LockSet;
import io.klaimflow.runtime.store.Store;
import io.klaimflow.runtime.store.Transaction;
import io.klaimflow.runtime.store.Waiters;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.Iterator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** Shows the instances that wait for a tuple or a timer, and cancels them. */
public final class WaiterAdmin {
    private static final Comparator<Spot> IN_SOURCE_ORDER = Comparator.comparing(Spot::program)
            .thenComparing(spot -> Objects.requireNonNullElse(spot.line().file(), ""))
            .thenComparingInt(spot -> spot.line().number())
            .thenComparingInt(Spot::position)
            .thenComparing(Spot::text);

    private final Sites sites;
    private final InstanceReader reader = new InstanceReader();

    /** An action of one text of a program, and how many wait there. */
    public record Spot(String program, String text, int position, SourceLine line, String action, long count) {
        private String group() {
            return InstanceGroup.id(new CauseCount(text, position, 0, "", false, count, 0));
        }
    }

    /**
     * Its secrets are masked.
     *
     * @param awaited one for each {@code in} or {@code read} that it waits at
     */
    public record Entry(
            InstanceRef ref,
            Spot spot,
            List<Wanted> awaited,
            Map<String, Value> bindings,
            long sinceMillis,
            OptionalLong deadlineMillis,
            @Nullable HistoryRef history) {
        /** Of the first that is awaited; null for a {@code sleep}. */
        public @Nullable String space() {
            return awaited.isEmpty() ? null : awaited.get(0).space();
        }

        /** The same. */
        public @Nullable String template() {
            return awaited.isEmpty() ? null : awaited.get(0).template();
        }
    }

    /** @param template with the instance's values in it */
    public record Wanted(String space, String template) {}

    private record Key(String program, String text, int position) {
        static Key of(Waiters.Waiter waiter) {
            return new Key(
                    waiter.program(),
                    waiter.instance().text(),
                    waiter.instance().position());
        }
    }

    public WaiterAdmin(Sites sites) {
        this.sites = sites;
    }

    /** By program and line. */
    public List<Spot> spots(InstanceFilter filter) {
        Map<Key, Spot> spots = new HashMap<>();
        for (Store store : StoreAccess.existing(sites).values()) {
            for (InstanceCount tally : store.read(tx -> tx.tally(InstanceCount.Kind.WAITING))) {
                ProgramText text = reader.texts.get(List.of(store), tally.program(), tally.text());
                Step step = text.at(tally.position());
                if (filter.admits(tally.program(), step.line())) {
                    Key key = new Key(tally.program(), tally.text(), tally.position());
                    Spot elsewhere = spots.get(key);
                    long count = tally.count() + (elsewhere == null ? 0 : elsewhere.count());
                    spots.put(
                            key,
                            new Spot(
                                    key.program(),
                                    key.text(),
                                    key.position(),
                                    text.program().lineOf(step),
                                    step.source(),
                                    count));
                }
            }
        }
        return spots.values().stream()
                .filter(spot -> filter.admitsGroup(spot::group))
                .sorted(IN_SOURCE_ORDER)
                .toList();
    }

    public List<InstanceGroup> groups(String program, int most) {
        return spots(new InstanceFilter(program, null)).stream()
                .limit(most)
                .map(spot -> new InstanceGroup(
                        spot.group(), spot.text(), spot.line(), spot.action(), "", false, spot.count()))
                .toList();
    }

    public Optional<Entry> get(InstanceRef ref) {
        Store store = StoreAccess.at(sites, ref);
        return store.read(tx -> tx.waiters().get(ref.id()))
                .map(Waiters.Row::waiter)
                .map(waiter -> {
                    ProgramText text = reader.texts.get(
                            List.of(store), waiter.program(), waiter.instance().text());
                    Step step = text.at(waiter.instance().position());
                    return describe(
                            ref,
                            new Spot(
                                    waiter.program(),
                                    text.id(),
                                    step.position(),
                                    text.program().lineOf(step),
                                    step.source(),
                                    1),
                            waiter);
                });
    }

    /** Hands over up to {@code limit} instances of each spot, site by site and oldest first. */
    public void list(List<Spot> spots, long limit, Consumer<Entry> sink) {
        Map<Key, Spot> wanted = byKey(spots);
        Map<Key, Long> listed = new HashMap<>();
        StoreAccess.existing(sites).forEach((site, store) -> {
            Iterator<Waiters.Row> rows = StoreAccess.rows(
                            store, (tx, after) -> tx.waiters().list(after, StoreAccess.PAGE), Waiters.Row::id)
                    .iterator();
            while (!wanted.isEmpty() && rows.hasNext()) {
                Waiters.Row row = rows.next();
                Key key = Key.of(row.waiter());
                Spot spot = wanted.get(key);
                if (spot != null) {
                    sink.accept(describe(new InstanceRef(site, row.id()), spot, row.waiter()));
                    if (listed.merge(key, 1L, Long::sum) >= Math.min(limit, spot.count())) {
                        wanted.remove(key);
                    }
                }
            }
        });
    }

    /** Some instances, site by site and oldest first. Gives the place to go on from, unless nothing follows. */
    public Optional<InstanceRef> page(InstanceFilter filter, InstanceRef after, int limit, Consumer<Entry> sink) {
        Map<Key, Spot> wanted = byKey(spots(filter));
        if (wanted.isEmpty()) {
            return Optional.empty();
        }
        return StoreAccess.offer(
                sites,
                after,
                limit,
                (tx, last) -> tx.waiters().list(last, StoreAccess.PAGE),
                Waiters.Row::id,
                (ref, row) -> {
                    Spot spot = wanted.get(Key.of(row.waiter()));
                    if (spot != null) {
                        sink.accept(describe(ref, spot, row.waiter()));
                    }
                    return spot != null;
                });
    }

    private static Map<Key, Spot> byKey(List<Spot> spots) {
        Map<Key, Spot> keyed = new HashMap<>();
        spots.forEach(spot -> keyed.put(new Key(spot.program(), spot.text(), spot.position()), spot));
        return keyed;
    }

    /** Those that wait now. */
    public List<InstanceRef> refs(InstanceFilter filter) {
        List<InstanceRef> refs = new ArrayList<>();
        list(spots(filter), Long.MAX_VALUE, instance -> refs.add(instance.ref()));
        return refs;
    }

    /** Turns the instances into dead letters, whose retry starts the wait anew. */
    public ChangeResult cancel(List<InstanceRef> refs, long nowMillis) {
        return ChangeResult.make(sites, refs, (tx, some) -> {
            LockSet locks = new LockSet();
            for (InstanceRef ref : some) {
                tx.waiters().get(ref.id()).map(Waiters.Row::waiter).stream()
                        .flatMap(waiter -> reader.restore(tx, waiter.program(), waiter.instance()).awaited().stream())
                        .forEach(awaited -> locks.add(new LockSet.OfSpace(awaited.space()), LockSet.Mode.EXCLUSIVE));
            }
            tx.lock(locks);
            // Only what is read under the locks counts: a tuple may have woken an instance meanwhile.
            Map<InstanceRef, String> refused = new LinkedHashMap<>();
            for (InstanceRef ref : some) {
                tx.waiters()
                        .get(ref.id())
                        .ifPresentOrElse(
                                row -> deadLetter(tx, row, nowMillis),
                                () -> refused.put(ref, "no such instance is waiting"));
            }
            return refused;
        });
    }

    private void deadLetter(Transaction tx, Waiters.Row row, long nowMillis) {
        String program = row.waiter().program();
        StoredInstance was = row.waiter().instance();

        int line = reader.texts
                .get(tx.catalog(), program, was.text())
                .at(was.position())
                .line();
        tx.waiters().remove(List.of(row.id()));
        DeadLetterAdmin.add(
                tx, program, was.with(InstanceState.Ready.INSTANCE), line, "cancelled while waiting", false, nowMillis);
    }

    private Entry describe(InstanceRef ref, Spot spot, Waiters.Waiter waiter) {
        Instance instance = reader.restore(sites.open(ref.site(), false), waiter.program(), waiter.instance());
        SecretMask mask = instance.mask(sites.endpoints().secretFields());
        return new Entry(
                ref,
                spot,
                instance.awaited().stream()
                        .map(awaited -> new Wanted(awaited.target().name(), mask.text(spell(awaited))))
                        .toList(),
                mask.bindings(),
                waiter.sinceMillis(),
                waiter.deadlineMillis(),
                waiter.instance().history());
    }

    private static String spell(Instance.Awaited awaited) {
        Template template = awaited.op().template();
        Iterator<Value> actuals =
                awaited.target().unwrap(awaited.pattern().key()).iterator();
        Map<Integer, String> formals = new HashMap<>();
        template.formals().forEach(formal -> formals.put(formal.field(), "!" + formal.name()));
        List<String> fields = new ArrayList<>();
        for (FieldRule rule : template.shape().rules()) {
            String formal = formals.getOrDefault(fields.size(), "_");
            fields.add(
                    switch (rule) {
                        case ACTUAL -> Json.write(actuals.next());
                        case ANY -> formal;
                        default -> formal + ":" + rule.name().toLowerCase(Locale.ROOT);
                    });
        }
        return "(" + String.join(", ", fields) + ")";
    }
}
