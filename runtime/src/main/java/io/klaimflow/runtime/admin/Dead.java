package io.klaimflow.runtime.admin;

import io.klaimflow.lang.code.Op;
import io.klaimflow.lang.value.Value;
import io.klaimflow.runtime.Refusal;
import io.klaimflow.runtime.Sites;
import io.klaimflow.runtime.instance.Instance;
import io.klaimflow.runtime.instance.SharedValues;
import io.klaimflow.runtime.plan.PlanJson;
import io.klaimflow.runtime.program.Text;
import io.klaimflow.runtime.store.Catalog;
import io.klaimflow.runtime.store.DeadLetters;
import io.klaimflow.runtime.store.InstanceState;
import io.klaimflow.runtime.store.Keys;
import io.klaimflow.runtime.store.Limit;
import io.klaimflow.runtime.store.Parent;
import io.klaimflow.runtime.store.Store;
import io.klaimflow.runtime.store.StoreException;
import io.klaimflow.runtime.store.StoredInstance;
import io.klaimflow.runtime.store.Transaction;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.function.BiConsumer;
import java.util.function.BiFunction;
import java.util.function.Consumer;

/** Shows, retries and drops dead letters. */
public final class Dead {
    private static final String GONE = "there is no such dead letter";

    private final Sites sites;
    private final InstanceReader texts = new InstanceReader();

    /**
     * @param action where a retry goes on
     * @param held how many tuples are held behind the letter's key
     */
    public record Entry(Ref ref, DeadLetters.Letter letter, String action, Map<String, Value> bindings, long held) {}

    public Dead(Sites sites) {
        this.sites = sites;
    }

    /** Site by site, oldest first. */
    public void list(Filter filter, Consumer<Entry> sink) {
        each(filter, (ref, letter) -> sink.accept(entry(ref, letter)));
    }

    /** A part of {@link #list}, which may be short. Gives the place to go on from, unless nothing follows. */
    public Optional<Ref> page(Filter filter, Ref after, int limit, Consumer<Entry> sink) {
        return Stores.offer(
                sites,
                after,
                limit,
                (tx, last) -> tx.dead().list(last, Stores.PAGE),
                DeadLetters.Row::id,
                (ref, row) -> {
                    boolean wanted =
                            filter.admits(row.letter().program(), row.letter().line());
                    if (wanted) {
                        sink.accept(entry(ref, row.letter()));
                    }
                    return wanted;
                });
    }

    private Entry entry(Ref ref, DeadLetters.Letter letter) {
        Instance instance = texts.restore(sites.open(ref.site(), false), letter.program(), letter.instance());
        if (instance.state instanceof InstanceState.Claimed claimed) {
            Map<String, Value> fields = new TreeMap<>();
            ((Op.Await) instance.step.op())
                    .template()
                    .formals()
                    .forEach(formal -> fields.put(formal.name(), claimed.tuple().get(formal.field())));
            return new Entry(ref, letter, instance.step.source(), fields, 0);
        }
        return new Entry(
                ref,
                letter,
                instance.step.source(),
                instance.visibleBindings(),
                instance.parent == null ? 0 : heldBehind(letter.program(), instance.parent));
    }

    /** The key is in the store of its locality, which need not be the letter's. */
    private long heldBehind(String program, Parent parent) {
        Keys.Owner owner = new Keys.Owner(program, parent.locality());
        return Stores.existing(sites).values().stream()
                .flatMap(store -> store.read(tx -> tx.keys().find(owner, List.of(parent.key()))).stream())
                .mapToLong(row -> row.key().held())
                .sum();
    }

    /** Those that are dead now. One that is retried and dies again has a new id, so working through these ends. */
    public List<Ref> refs(Filter filter) {
        List<Ref> refs = new ArrayList<>();
        each(filter, (ref, letter) -> refs.add(ref));
        return refs;
    }

    private void each(Filter filter, BiConsumer<Ref, DeadLetters.Letter> sink) {
        Stores.existing(sites).forEach((site, store) -> {
            for (DeadLetters.Row row :
                    Stores.rows(store, (tx, after) -> tx.dead().list(after, Stores.PAGE), DeadLetters.Row::id)) {
                if (filter.admits(row.letter().program(), row.letter().line())) {
                    sink.accept(new Ref(site, row.id()), row.letter());
                }
            }
        });
    }

    /** An instance that holds a key ends like any other, so that the key's next tuple can start. */
    public Changes drop(List<Ref> refs) {
        return change(refs, (tx, ref) -> {
            DeadLetters.Letter letter = take(tx, ref);
            StoredInstance dead = letter.instance();
            SharedValues values = texts.values(tx);
            values.release(dead);
            values.write(tx);
            if (dead.parent() != null) {
                tx.ready()
                        .add(
                                letter.program(),
                                List.of(new StoredInstance(
                                        dead.id(),
                                        dead.parent(),
                                        dead.text(),
                                        dead.position(),
                                        "{}",
                                        Map.of(),
                                        new InstanceState.Ended())));
            }
        });
    }

    /**
     * Lets the instances go on from the action that failed, in the text that they ran.
     *
     * @param newKey whether a call of a service is made as a new one, and not repeated with its key
     */
    public Changes retry(List<Ref> refs, boolean newKey) {
        return retry(
                refs,
                (tx, letter) -> newKey && letter.instance().state() instanceof InstanceState.CallState call
                        ? letter.instance().with(new InstanceState.CallState(null, call.request(), null))
                        : letter.instance());
    }

    /** Lets the instances go on from the same action in the newest text that their program has run. */
    public Changes retryOnLatest(List<Ref> refs, boolean newKey) {
        Map<String, Text> newest = newestTexts();
        Map<List<Object>, Counterpart> counterparts = new HashMap<>();
        return retry(refs, (tx, letter) -> {
            StoredInstance instance = letter.instance();
            Text latest = newest.get(letter.program());
            if (latest == null || latest.id().equals(instance.text())) {
                throw new Refusal("no newer text of " + letter.program()
                        + " has been run; run the edited program first, or retry without --latest");
            }
            Instance dead = texts.restore(tx, letter.program(), instance);
            Counterpart counterpart = counterparts.computeIfAbsent(
                    List.of(letter.program(), dead.text.id(), dead.step.index()),
                    key -> Counterpart.find(dead.text.program(), dead.step, latest.program()));
            SharedValues values = texts.values(tx);
            StoredInstance moved = counterpart.move(dead, latest, newKey).store(values);
            values.release(instance);
            values.write(tx);
            return moved;
        });
    }

    /** By program. The default store has the say, since a newer plan may no longer use another store. */
    private Map<String, Text> newestTexts() {
        Map<String, Text> newest = new HashMap<>();
        for (Store store : Stores.existing(sites).values()) {
            for (Catalog.SavedPlan saved : store.read(tx -> tx.catalog().plans())) {
                newest.computeIfAbsent(saved.program(), program -> {
                    String id = PlanJson.read(saved.json()).texts().get(0);
                    return store.read(tx -> texts.get(tx, program, id));
                });
            }
        }
        return newest;
    }

    private Changes retry(List<Ref> refs, BiFunction<Transaction, DeadLetters.Letter, StoredInstance> resumption) {
        return change(refs, (tx, ref) -> {
            DeadLetters.Letter letter = tx.dead().list(ref.id() - 1, new Limit(1, Stores.PAGE.bytes())).stream()
                    .filter(row -> row.id() == ref.id())
                    .findFirst()
                    .orElseThrow(() -> new Refusal(GONE))
                    .letter();
            if (letter.refused() != null) {
                throw new Refusal("its input never started an instance; put a corrected tuple, and drop the letter");
            }
            StoredInstance instance = resumption.apply(tx, letter);
            if (tx.dead().take(ref.id()).isEmpty()) {
                throw new StoreException.Outage("another command took the dead letter first", null);
            }
            tx.ready().add(letter.program(), List.of(instance));
        });
    }

    private static DeadLetters.Letter take(Transaction tx, Ref ref) {
        return tx.dead().take(ref.id()).orElseThrow(() -> new Refusal(GONE));
    }

    /** @param change refuses, if it does, before it has written anything */
    private Changes change(List<Ref> refs, BiConsumer<Transaction, Ref> change) {
        return Changes.make(sites, refs, (tx, some) -> {
            Map<Ref, String> refused = new LinkedHashMap<>();
            for (Ref ref : some) {
                try {
                    change.accept(tx, ref);
                } catch (Refusal e) {
                    refused.put(ref, String.valueOf(e.getMessage()));
                }
            }
            return refused;
        });
    }
}
