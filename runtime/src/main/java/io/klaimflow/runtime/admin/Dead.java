package io.klaimflow.runtime.admin;

import io.klaimflow.lang.code.Locality;
import io.klaimflow.lang.code.Step;
import io.klaimflow.lang.value.Value;
import io.klaimflow.runtime.Refusal;
import io.klaimflow.runtime.Sites;
import io.klaimflow.runtime.machine.CallState;
import io.klaimflow.runtime.machine.Text;
import io.klaimflow.runtime.plan.PlanJson;
import io.klaimflow.runtime.store.Catalog;
import io.klaimflow.runtime.store.DeadLetters;
import io.klaimflow.runtime.store.Limit;
import io.klaimflow.runtime.store.Store;
import io.klaimflow.runtime.store.StoredInstance;
import io.klaimflow.runtime.store.Transaction;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.BiConsumer;
import java.util.function.BiFunction;
import java.util.function.Consumer;

/** Shows, retries and drops dead letters. */
public final class Dead {
    private static final String GONE = "there is no such dead letter";

    private final Sites sites;
    private final Texts texts = new Texts();

    /** @param action where a retry goes on */
    public record Entry(Ref ref, DeadLetters.Letter letter, String action, Map<String, Value> bindings) {}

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
        StoredInstance instance = letter.instance();
        Step step = texts.step(sites.open(ref.site(), false), letter.program(), instance.text(), instance.position());
        return new Entry(ref, letter, step.source(), Bindings.visible(instance, step));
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

    public Changes drop(List<Ref> refs) {
        return change(refs, Dead::take);
    }

    /**
     * Lets the instances go on from the action that failed, in the text that they ran.
     *
     * @param newKey whether a call of a service is made as a new one, and not repeated with its key
     */
    public Changes retry(List<Ref> refs, boolean newKey) {
        return retry(refs, (tx, letter) -> {
            StoredInstance instance = letter.instance();
            if (!newKey || !isCall(texts.get(tx, letter.program(), instance.text()), instance)) {
                return instance;
            }
            return new CallState(null, CallState.of(instance).request(), null).in(instance);
        });
    }

    private static boolean isCall(Text text, StoredInstance instance) {
        return instance.carried() != null
                && text.destination(text.at(instance.position()), Locality.Service.class)
                        .isPresent();
    }

    /** Lets the instances go on from the same action in the newest text that their program has run. */
    public Changes retryOnLatest(List<Ref> refs, boolean newKey) {
        Map<String, Text> newest = newestTexts();
        Map<List<Object>, Step> counterparts = new HashMap<>();
        return retry(refs, (tx, letter) -> {
            StoredInstance instance = letter.instance();
            Text latest = newest.get(letter.program());
            if (latest == null || latest.id().equals(instance.text())) {
                throw new Refusal("no newer text of " + letter.program()
                        + " has been run; run the edited program first, or retry without --latest");
            }
            Text old = texts.get(tx, letter.program(), instance.text());
            Step from = old.at(instance.position());
            Step to = counterparts.computeIfAbsent(
                    List.of(letter.program(), old.id(), from.index()),
                    key -> Counterpart.find(old.program(), from, latest.program()));
            StoredInstance moved = Counterpart.move(instance, from, latest.id(), to);
            if (newKey || !isCall(old, instance)) {
                return moved;
            }
            if (!Outline.wording(from).equals(Outline.wording(to))
                    || latest.destination(to, Locality.Service.class).isEmpty()) {
                throw new Refusal(
                        "the call at line " + to.line() + " has been edited, so it cannot keep its key; add --new-key");
            }
            return CallState.of(instance).in(moved);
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
            take(tx, ref);
            tx.ready().add(letter.program(), List.of(instance));
        });
    }

    private static void take(Transaction tx, Ref ref) {
        if (tx.dead().take(ref.id()).isEmpty()) {
            throw new Refusal(GONE);
        }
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
