package io.klaimflow.runtime.interpreter;

import io.klaimflow.lang.code.Op;
import io.klaimflow.lang.code.Term;
import io.klaimflow.lang.value.Json;
import io.klaimflow.lang.value.Value;
import io.klaimflow.runtime.event.Event;
import io.klaimflow.runtime.history.HistoryRecorder;
import io.klaimflow.runtime.instance.Instance;
import io.klaimflow.runtime.model.Limit;
import io.klaimflow.runtime.model.Page;
import io.klaimflow.runtime.model.Parent;
import io.klaimflow.runtime.model.Seek;
import io.klaimflow.runtime.model.Space;
import io.klaimflow.runtime.program.ProgramText;
import io.klaimflow.runtime.store.Keys;
import io.klaimflow.runtime.store.Spaces;
import io.klaimflow.runtime.transaction.KeyCache;
import io.klaimflow.runtime.transaction.StageSetup;
import io.klaimflow.runtime.transaction.TransactionBudget;
import io.klaimflow.runtime.transaction.TransactionCache;
import io.klaimflow.runtime.transaction.TupleCache;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** Starts a locality's triggers on tuples that stay where they are until their turn comes: in the locality, or held for a key. */
public record TriggerStarter(
        TurnScheduler scheduler,
        StageSetup setup,
        TransactionCache workspace,
        KeyCache keys,
        HistoryRecorder history,
        TurnCounter turnCounter) {
    /** A held tuple, and the instance that it starts on the newest text, if any. */
    private record Candidate(
            KeyCache.Key key, Keys.Held held, @Nullable Instance instance) {}

    /** Takes the source's oldest tuples one after the other, so that each turn finds the later ones still there. */
    public void startOldest(Space source, Triggers triggers) {
        int rows = turnCounter.room();
        while (rows > 0 && scheduler.hasRoom()) {
            long version = workspace.version(source);
            int before = turnCounter.count();
            startSome(
                    source,
                    triggers,
                    workspace.oldest(source, triggers.patterns(), new Limit(rows, TransactionBudget.READ_BYTES)),
                    version);
            // If a turn has written to the queue, other rows may be the oldest now, and the next turn will probably
            // write too.
            rows = version == workspace.version(source)
                    ? 0
                    : Math.min(turnCounter.room(), 2 * (turnCounter.count() - before));
        }
    }

    private void startSome(Space source, Triggers triggers, Spaces.Rows rows, long version) {
        TupleCache cache = workspace.cache(source);
        for (Spaces.Unreadable row : rows.unreadable()) {
            workspace.take(source, cache.entry(new Spaces.Row(row.id(), List.of(), row.cause())));
            scheduler.refuse(triggers.blank(), row.json(), row.cause());
        }
        List<TupleCache.Entry> entries =
                rows.readable().stream().map(cache::entry).toList();
        List<Instance> instances =
                entries.stream().map(entry -> triggers.start(entry.tuple())).toList();
        instances.forEach(instance -> keys.expect(instance.parent));
        for (int i = 0; i < entries.size(); i++) {
            if (!entries.get(i).gone) {
                if (!scheduler.mayStart(instances.get(i))) {
                    return;
                }
                workspace.take(source, entries.get(i));
                scheduler.start(instances.get(i), false, instances.subList(i + 1, instances.size()));
                if (version != workspace.version(source)) {
                    return;
                }
            }
        }
    }

    /** Starts the held tuples of these free keys. A key's first tuple often pauses, so few of each key's are read at first.
     *
     * @param match gives the instance that a held tuple starts, if any
     */
    public void startHeld(String locality, Function<List<Value>, @Nullable Instance> match, List<Keys.Row> due) {
        Map<KeyCache.Key, Long> open = new LinkedHashMap<>();
        keys.of(locality, due).forEach(key -> open.put(key, Seek.START));
        for (int pageRows = 1;
                !open.isEmpty() && scheduler.hasRoom();
                pageRows = Math.min(turnCounter.room(), 4 * pageRows)) {
            List<Candidate> candidates =
                    read(open, locality, match, Math.max(1, Math.min(pageRows, turnCounter.room() / open.size())));
            List<Instance> upcoming = candidates.stream()
                    .map(Candidate::instance)
                    .filter(Objects::nonNull)
                    .toList();
            int passed = 0;
            for (Candidate candidate : candidates) {
                passed += candidate.instance() == null ? 0 : 1;
                if (candidate.key().isFree() && !start(candidate, upcoming.subList(passed, upcoming.size()))) {
                    return;
                }
            }
            open.keySet().removeIf(key -> candidates.isEmpty() || !key.isFree() || key.storedHeld == 0);
        }
    }

    /** @param open by key, the id up to which its tuples have been read */
    private List<Candidate> read(
            Map<KeyCache.Key, Long> open, String locality, Function<List<Value>, @Nullable Instance> match, int rows) {
        List<KeyCache.Key> asked = List.copyOf(open.keySet());
        List<Page<Keys.Held>> pages = keys.held(
                locality,
                open.entrySet().stream()
                        .map(key -> new Seek<>(key.getKey().name, key.getValue(), rows))
                        .toList());
        List<Candidate> candidates = new ArrayList<>();
        for (int i = 0; i < asked.size(); i++) {
            KeyCache.Key key = asked.get(i);
            open.put(key, pages.get(i).lastId());
            for (Keys.Held held : pages.get(i).rows()) {
                Instance instance = match.apply(held.tuple());
                if (instance != null
                        && instance.parent != null
                        && key.text.equals(instance.text.id())
                        && !isKeyedByName(instance)) {
                    // A key that depends on the time would be another by now.
                    instance.parent = Parent.ofKey(key.locality, key.name, 0);
                }
                candidates.add(new Candidate(key, held, instance));
            }
        }
        candidates.sort(Comparator.comparingLong(candidate -> candidate.held().id()));
        return candidates;
    }

    /** Such a key is always what it was, unless another text held the tuple before a rollback. Its lane locks only that key. */
    private static boolean isKeyedByName(Instance instance) {
        return instance.step.op() instanceof Op.Await head
                && head.by() != null
                && head.by().term() instanceof Term.Variable;
    }

    private boolean start(Candidate candidate, List<Instance> upcoming) {
        Instance instance = candidate.instance();
        if (instance == null ? !scheduler.hasRoom() : !scheduler.mayStart(instance)) {
            return false;
        }
        keys.unhold(candidate.key(), candidate.held());
        if (instance == null) {
            giveBack(candidate.key(), candidate.held());
        } else {
            instance.history = candidate.held().history();
            scheduler.start(
                    instance, instance.parent != null && instance.parent.key().equals(candidate.key().name), upcoming);
        }
        return true;
    }

    private void giveBack(KeyCache.Key key, Keys.Held held) {
        List<Value> tuple = held.tuple();
        ProgramText text = setup.texts().get(key.text);
        Instance blank = Instance.start(text, text.at(key.position).index());
        blank.history = held.history();
        Space source = text.source(blank.step);
        if (source.isSql()) {
            turnCounter.take(blank);
            workspace.add(source, tuple);
            history.note(blank, Event.Kind.RETURNED);
        } else {
            scheduler.refuse(
                    blank,
                    Json.writeTuple(tuple),
                    "this tuple was held for its key, and no trigger on " + key.locality + " matches it any more");
        }
    }
}
