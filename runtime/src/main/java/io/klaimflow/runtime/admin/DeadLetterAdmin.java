package io.klaimflow.runtime.admin;

import io.klaimflow.lang.code.Op;
import io.klaimflow.lang.code.Scope;
import io.klaimflow.lang.code.SourceLine;
import io.klaimflow.lang.code.Step;
import io.klaimflow.lang.code.Template;
import io.klaimflow.lang.value.Json;
import io.klaimflow.lang.value.Value;
import io.klaimflow.runtime.error.Refusal;
import io.klaimflow.runtime.event.Event;
import io.klaimflow.runtime.event.HistoryRef;
import io.klaimflow.runtime.event.Stop;
import io.klaimflow.runtime.history.HistoryRows;
import io.klaimflow.runtime.instance.Instance;
import io.klaimflow.runtime.instance.SecretMask;
import io.klaimflow.runtime.instance.SharedValues;
import io.klaimflow.runtime.model.Cancellation;
import io.klaimflow.runtime.model.Ended;
import io.klaimflow.runtime.model.InstanceState;
import io.klaimflow.runtime.model.Limit;
import io.klaimflow.runtime.model.Parent;
import io.klaimflow.runtime.model.StoredInstance;
import io.klaimflow.runtime.plan.PlanJson;
import io.klaimflow.runtime.program.ProgramText;
import io.klaimflow.runtime.site.Sites;
import io.klaimflow.runtime.store.Catalog;
import io.klaimflow.runtime.store.DeadLetters;
import io.klaimflow.runtime.store.Keys;
import io.klaimflow.runtime.store.Store;
import io.klaimflow.runtime.store.StoreException;
import io.klaimflow.runtime.store.Transaction;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.BiConsumer;
import java.util.function.BiFunction;
import java.util.function.Consumer;

/** Shows, retries and drops dead letters. */
public final class DeadLetterAdmin {
    private static final String GONE = "there is no such dead letter";

    private final Sites sites;
    private final InstanceReader reader = new InstanceReader();

    /**
     * Its secrets are masked, but for those in the letter's stored instance.
     *
     * @param line of the action that failed
     * @param action where a retry goes on
     * @param held how many tuples are held behind the letter's key
     */
    public record Entry(
            InstanceRef ref,
            DeadLetters.Letter letter,
            SourceLine line,
            String action,
            Map<String, Value> bindings,
            long held) {}

    public DeadLetterAdmin(Sites sites) {
        this.sites = sites;
    }

    /** Site by site, oldest first. */
    public void list(InstanceFilter filter, Consumer<Entry> sink) {
        page(filter, InstanceRef.START, StoreAccess.ALL, sink);
    }

    /** A part of {@link #list}, which may be short. Gives the place to go on from, unless nothing follows. */
    public Optional<InstanceRef> page(InstanceFilter filter, InstanceRef after, int limit, Consumer<Entry> sink) {
        return each(filter, after, limit, (ref, letter) -> sink.accept(entry(ref, letter)));
    }

    private Optional<InstanceRef> each(
            InstanceFilter filter, InstanceRef after, int limit, BiConsumer<InstanceRef, DeadLetters.Letter> sink) {
        return StoreAccess.offer(
                sites,
                after,
                limit,
                (tx, last) -> tx.dead().list(last, StoreAccess.PAGE),
                DeadLetters.Row::id,
                (ref, row) -> {
                    DeadLetters.Letter letter = row.letter();
                    boolean wanted = filter.admits(letter.program(), letter.line())
                            && filter.admitsGroup(
                                    () -> InstanceGroup.id(letter.instance(), letter.line(), letter.cause()));
                    if (wanted) {
                        sink.accept(ref, letter);
                    }
                    return wanted;
                });
    }

    public Optional<Entry> get(InstanceRef ref) {
        return StoreAccess.at(sites, ref).read(tx -> letter(tx, ref)).map(letter -> entry(ref, letter));
    }

    private static Optional<DeadLetters.Letter> letter(Transaction tx, InstanceRef ref) {
        return tx.dead().list(ref.id() - 1, new Limit(1, StoreAccess.PAGE.bytes())).stream()
                .filter(row -> row.id() == ref.id())
                .findFirst()
                .map(DeadLetters.Row::letter);
    }

    public List<InstanceGroup> groups(String program, int most) {
        return InstanceGroup.of(
                sites, tx -> tx.dead().causes(program), most, ref -> get(ref).map(entry -> new InstanceGroup.Sample(
                        entry.line(), entry.action(), entry.letter().cause())));
    }

    private Entry entry(InstanceRef ref, DeadLetters.Letter letter) {
        Instance instance = reader.restore(sites.open(ref.site(), false), letter.program(), letter.instance());
        SourceLine line = new SourceLine(instance.text.program().fileAt(instance.step.position()), letter.line());
        Set<String> secretNames = instance.text.secretNames(sites.endpoints().secretFields());
        List<Template.Formal> formals =
                instance.step.op() instanceof Op.Await head ? head.template().formals() : List.of();
        Map<String, Value> bindings = instance.visibleBindings();
        if (instance.state instanceof InstanceState.Claimed claimed) {
            bindings = new TreeMap<>();
            for (Template.Formal formal : formals) {
                bindings.put(formal.name(), claimed.operands().get(formal.field()));
            }
        }
        SecretMask mask = new SecretMask(secretNames, bindings);
        String refused = letter.refused();
        if (refused != null) {
            // It could not be parsed, so nothing says where in it a secret is.
            boolean mayHoldSecret = formals.stream().anyMatch(formal -> secretNames.contains(formal.name()))
                    || secretNames.stream().map(Json::quote).anyMatch(refused::contains);
            refused = mayHoldSecret ? SecretMask.MASK : mask.text(refused);
        }
        return new Entry(
                ref,
                new DeadLetters.Letter(
                        letter.program(),
                        letter.instance(),
                        letter.line(),
                        mask.text(letter.cause()),
                        letter.inDoubt(),
                        refused,
                        letter.atMillis()),
                line,
                instance.text.actionAt(instance.step, letter.line()),
                mask.bindings(),
                instance.parent == null || !instance.parent.hasKey() || instance.state instanceof InstanceState.Claimed
                        ? 0
                        : heldBehind(letter.program(), instance.parent));
    }

    /** The key is in the store of its locality, which need not be the letter's. */
    private long heldBehind(String program, Parent parent) {
        Keys.Owner owner = new Keys.Owner(program, parent.locality());
        return StoreAccess.existing(sites).values().stream()
                .flatMap(store -> store.read(tx -> tx.keys().find(owner, List.of(parent.key()))).stream())
                .mapToLong(row -> row.key().held())
                .sum();
    }

    /** Those that are dead now. One that is retried and dies again has a new id, so working through these ends. */
    public List<InstanceRef> refs(InstanceFilter filter) {
        List<InstanceRef> refs = new ArrayList<>();
        each(filter, InstanceRef.START, StoreAccess.ALL, (ref, letter) -> refs.add(ref));
        return refs;
    }

    /** An instance that is counted somewhere ends like any other, so that its key is freed, its block hears of it, and its loops are over. */
    public ChangeResult drop(List<InstanceRef> refs) {
        return change(refs, (tx, ref) -> {
            DeadLetters.Letter letter = take(tx, ref);
            StoredInstance dead = letter.instance()
                    .with(
                            HistoryRows.move(
                                    tx, letter.program(), letter.instance(), null, Event.Kind.DROPPED, List.of()),
                            0);
            Step step = reader.texts
                    .get(tx.catalog(), letter.program(), dead.text())
                    .at(dead.position());
            if (dead.parent() != null || step.scope().bindings().stream().anyMatch(Scope.Binding::isCursor)) {
                Cancellation cancellation = dead.state() instanceof InstanceState.Joined joined
                                && joined.cancellation() != null
                                && dead.parent() != null
                                && joined.cancellation().depth()
                                        <= dead.parent().nesting().depth()
                        ? joined.cancellation()
                        : null;
                tx.ready().add(letter.program(), List.of(dead.with(new Ended(Ended.Kind.DROPPED, cancellation))));
            } else {
                SharedValues values = reader.values(tx);
                values.release(dead);
                values.write(tx);
            }
        });
    }

    /**
     * Lets the instances go on from the action that failed, in the text that they ran.
     *
     * @param newKey whether a call of a service is made as a new one, and not repeated with its key
     */
    public ChangeResult retry(List<InstanceRef> refs, boolean newKey) {
        return retry(
                refs,
                (tx, letter) -> newKey && letter.instance().state() instanceof InstanceState.CallState call
                        ? letter.instance().with(new InstanceState.CallState(null, call.request(), null))
                        : letter.instance());
    }

    /** Lets the instances go on from the same action in the newest text that their program has run. */
    public ChangeResult retryOnLatest(List<InstanceRef> refs, boolean newKey) {
        Map<String, ProgramText> newest = newestTexts();
        Map<List<Object>, StepMatcher> counterparts = new HashMap<>();
        return retry(refs, (tx, letter) -> {
            StoredInstance instance = letter.instance();
            ProgramText latest = newest.get(letter.program());
            if (latest == null || latest.id().equals(instance.text())) {
                throw new Refusal("no newer text of " + letter.program()
                        + " has been run; run the edited program first, or retry without --latest");
            }
            Instance dead = reader.restore(tx, letter.program(), instance);
            StepMatcher counterpart = counterparts.computeIfAbsent(
                    List.of(letter.program(), dead.text.id(), dead.step.index()),
                    key -> StepMatcher.find(dead.text.program(), dead.step, latest.program()));
            SharedValues values = reader.values(tx);
            StoredInstance moved = counterpart.move(dead, latest, newKey).store(values);
            values.release(instance);
            values.write(tx);
            return moved;
        });
    }

    /** By program. The default store has the say, since a newer plan may no longer use another store. */
    private Map<String, ProgramText> newestTexts() {
        Map<String, ProgramText> newest = new HashMap<>();
        for (Store store : StoreAccess.existing(sites).values()) {
            for (Catalog.SavedPlan saved : store.read(tx -> tx.catalog().plans())) {
                newest.computeIfAbsent(
                        saved.program(),
                        program -> reader.texts.get(
                                List.of(store),
                                program,
                                PlanJson.read(saved.json()).texts().get(0)));
            }
        }
        return newest;
    }

    private ChangeResult retry(
            List<InstanceRef> refs, BiFunction<Transaction, DeadLetters.Letter, StoredInstance> resumption) {
        return change(refs, (tx, ref) -> {
            DeadLetters.Letter letter = letter(tx, ref).orElseThrow(() -> new Refusal(GONE));
            if (letter.refused() != null) {
                throw new Refusal("its input never started an instance; put a corrected tuple, and drop the letter");
            }
            StoredInstance instance = resumption.apply(tx, letter);
            if (tx.dead().take(ref.id()).isEmpty()) {
                throw new StoreException.Outage("another command took the dead letter first", null);
            }
            StoredInstance dead = letter.instance();
            HistoryRef history = HistoryRows.move(
                    tx,
                    letter.program(),
                    dead,
                    new Stop(Stop.State.READY, letter.line()),
                    Event.Kind.RETRIED,
                    List.of());
            tx.ready().add(letter.program(), List.of(instance.with(history, dead.retries() + 1)));
        });
    }

    /** Makes a dead letter of an instance that an operator has taken from where it was. */
    static void add(
            Transaction tx,
            String program,
            StoredInstance instance,
            int line,
            String cause,
            boolean inDoubt,
            long nowMillis) {
        HistoryRef history = HistoryRows.move(
                tx,
                program,
                instance,
                new Stop(Stop.State.DEAD, line),
                Event.Kind.DIED,
                List.of(Value.Num.of(line), new Value.Str(cause)));
        tx.dead()
                .add(List.of(new DeadLetters.Letter(
                        program, instance.with(history, 0), line, cause, inDoubt, null, nowMillis)));
    }

    private static DeadLetters.Letter take(Transaction tx, InstanceRef ref) {
        return tx.dead().take(ref.id()).orElseThrow(() -> new Refusal(GONE));
    }

    /** @param change refuses, if it does, before it has written anything */
    private ChangeResult change(List<InstanceRef> refs, BiConsumer<Transaction, InstanceRef> change) {
        return ChangeResult.make(sites, refs, (tx, some) -> {
            Map<InstanceRef, String> refused = new LinkedHashMap<>();
            for (InstanceRef ref : some) {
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
