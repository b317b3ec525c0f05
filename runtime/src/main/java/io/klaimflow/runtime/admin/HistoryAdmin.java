package io.klaimflow.runtime.admin;

import io.klaimflow.lang.syntax.Spelling;
import io.klaimflow.lang.value.Value;
import io.klaimflow.runtime.error.Refusal;
import io.klaimflow.runtime.event.Event;
import io.klaimflow.runtime.event.HistoryRef;
import io.klaimflow.runtime.event.Segment;
import io.klaimflow.runtime.event.Stop;
import io.klaimflow.runtime.history.HistoryPruner;
import io.klaimflow.runtime.history.HistorySearch;
import io.klaimflow.runtime.history.Timeline;
import io.klaimflow.runtime.model.InstanceCount;
import io.klaimflow.runtime.plan.Plan;
import io.klaimflow.runtime.plan.PlanJson;
import io.klaimflow.runtime.program.TextCache;
import io.klaimflow.runtime.site.Sites;
import io.klaimflow.runtime.store.Store;
import io.klaimflow.runtime.store.audit.HistoryRule;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Comparator;
import java.util.EnumMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.function.Function;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Finds instances by what they began with, tells their histories, and erases those. */
public final class HistoryAdmin {
    private static final int MOST_HOLDERS = 20;
    private static final int ERASED_AT_ONCE = 10_000;

    private final Map<String, Store> stores;
    private final HistorySearch search;
    private final TextCache texts = new TextCache();

    /** Of an instance with children, the first of these that one of them is in. */
    public enum State {
        DEAD,
        CALLING,
        WAITING,
        READY,
        HELD,
        ENDED;

        public String word() {
            return name().toLowerCase(Locale.ROOT);
        }
    }

    /**
     * @param at where it is, or what it did last
     * @param tuple the one that started it, abridged
     * @param key as JSON, if it has one
     */
    public record Summary(
            String id,
            String program,
            State state,
            HistoryEntry at,
            List<Value> tuple,
            @Nullable String key,
            long startedMillis,
            long lastMillis) {}

    /** @param holders the first few rows of its instances, by which they can be retried or cancelled */
    public record Story(Summary summary, List<HistoryEntry> entries, Map<State, List<InstanceRef>> holders) {}

    /** @param atWork how many of them have not ended */
    public record Erased(long instances, long atWork) {}

    public HistoryAdmin(Sites sites) {
        this.stores = StoreAccess.existing(sites);
        this.search = new HistorySearch(List.copyOf(stores.values()));
    }

    /** The newest that began with the value, as their key or as a field. */
    public List<Summary> find(String value, @Nullable String program, int limit) {
        List<String> programs = plans().stream().map(Plan::program).toList();
        if (program != null && !programs.contains(program)) {
            throw new Refusal("no program called '" + program + "' has run here; "
                    + Spelling.hint(program, programs, "'klaim programs' lists them"));
        }
        List<Summary> found = new ArrayList<>();
        search.find(
                value,
                limit,
                name -> program == null || program.equals(name),
                timeline -> found.add(summary(timeline)));
        return found.stream()
                .sorted(Comparator.comparingLong(Summary::startedMillis)
                        .thenComparing(Summary::id)
                        .reversed())
                .limit(limit)
                .toList();
    }

    /** Empty also for a text that is no id. */
    public Optional<Story> history(String id) {

        boolean isId = id.matches("[0-9a-z]{1,12}");
        return (isId ? search.get(Long.parseLong(id, HistoryRef.RADIX)) : Optional.<Timeline>empty())
                .map(timeline -> new Story(summary(timeline), entries(timeline.trimmed()), holders(timeline)));
    }

    /** @throws Refusal if a part of a history may be out of reach */
    public Erased forget(String value) {
        unseen().stream().findFirst().ifPresent(address -> {
            throw new Refusal("a program also uses " + address
                    + ", which may have history too; give the --store, --site or --config of its run");
        });
        Map<Boolean, Set<Long>> byEnded = Map.of(true, new TreeSet<>(), false, new TreeSet<>());
        search.find(value, Long.MAX_VALUE, name -> true, timeline -> Objects.requireNonNull(
                        byEnded.get(timeline.stops().isEmpty()))
                .add(timeline.id()));
        List<Long> all = byEnded.values().stream().flatMap(Set::stream).sorted().toList();
        for (int from = 0; from < all.size(); from += ERASED_AT_ONCE) {
            Set<Long> some = Set.copyOf(all.subList(from, Math.min(all.size(), from + ERASED_AT_ONCE)));
            StoreAccess.retrying(() -> new HistoryPruner(search.stores()).erase(some));
        }
        // The console's samples of attempts hold bindings too, also of instances without a history.
        Collection<Plan> plans = plans();
        stores.values()
                .forEach(store -> StoreAccess.retrying(() ->
                        store.execute(tx -> plans.forEach(plan -> tx.activity().keepAttempts(plan.program(), 0)))));
        return new Erased(all.size(), Objects.requireNonNull(byEnded.get(false)).size());
    }

    /** The programs that have once used a store which is not among these. */
    public List<String> withFormerStores() {
        Set<String> known = stores.values().stream().map(Store::id).collect(Collectors.toSet());
        return plans().stream()
                .map(Plan::program)
                .filter(program -> stores.values().stream()
                        .anyMatch(store ->
                                !known.containsAll(store.read(tx -> tx.catalog().generations(program))
                                        .keySet())))
                .toList();
    }

    /** What a search cannot find, in sentences. */
    public List<String> limits(@Nullable String program) {
        Map<Boolean, List<String>> byIsOn = new TreeMap<>();
        for (Plan plan : plans()) {
            HistoryRule rule = stores.values().stream()
                    .flatMap(store -> store.read(tx -> tx.histories().rule(plan.program())).stream())
                    .findFirst()
                    .orElse(HistoryRule.DEFAULT);
            if ((program == null || program.equals(plan.program())) && !(rule.isOn() && rule.all())) {
                byIsOn.computeIfAbsent(rule.isOn(), unseen -> new ArrayList<>()).add(plan.program());
            }
        }
        return Stream.concat(
                        byIsOn.entrySet().stream()
                                .map(some -> some.getKey()
                                        ? "Instances of " + String.join(", ", some.getValue())
                                                + " that go straight through, without a pause or an error, are not recorded; history_all = true in klaim.toml records them."
                                        : "History is off for " + String.join(", ", some.getValue())
                                                + ", so nothing is recorded."),
                        unseen().stream()
                                .map(address -> "A program also uses " + address
                                        + ", which was not read, so states and events may be missing."))
                .toList();
    }

    private Collection<Plan> plans() {
        Map<String, Plan> newest = new TreeMap<>();
        stores.values().forEach(store -> store.read(tx -> tx.catalog().plans())
                .forEach(saved -> newest.computeIfAbsent(saved.program(), unseen -> PlanJson.read(saved.json()))));
        return newest.values();
    }

    private List<String> unseen() {
        return plans().stream()
                .flatMap(plan -> plan.sites().values().stream())
                .filter(site ->
                        stores.values().stream().noneMatch(store -> store.id().equals(site.store())))
                .map(Plan.Site::address)
                .distinct()
                .toList();
    }

    /** Neighbouring omissions are told as one. */
    private List<HistoryEntry> entries(Timeline timeline) {
        List<HistoryEntry> entries = new ArrayList<>();
        Event last = null;
        for (Segment segment : timeline.segments()) {
            for (Event event : segment.events()) {
                if (last != null && last.kind() == Event.Kind.OMITTED && event.kind() == Event.Kind.OMITTED) {
                    entries.remove(entries.size() - 1);
                    last = Event.omitting(List.of(event, last));
                } else {
                    last = event;
                }
                entries.add(HistoryEntry.of(
                        last, texts.get(search.stores(), timeline.program(), segment.text()), segment.atMillis()));
            }
        }
        return entries;
    }

    private Summary summary(Timeline timeline) {
        List<HistoryEntry> entries = entries(timeline);
        Stop stop =
                timeline.stops().stream().map(Segment.Change::stop).findFirst().orElse(null);
        HistoryEntry last =
                entries.isEmpty() ? HistoryEntry.unknown(timeline.lastMillis(), 0) : entries.get(entries.size() - 1);
        HistoryEntry at = stop == null
                ? last
                : entries.stream()
                        .filter(entry -> entry.line().number() == stop.line())
                        .reduce((earlier, later) -> later)
                        .orElseGet(() -> HistoryEntry.unknown(timeline.lastMillis(), stop.line()));
        Function<Event.Kind, Optional<Event>> first =
                kind -> timeline.events().filter(event -> event.kind() == kind).findFirst();
        return new Summary(
                HistoryRef.spell(timeline.id()),
                timeline.program(),
                stop == null ? State.ENDED : state(stop),
                at,
                first.apply(Event.Kind.STARTED).map(Event::values).orElse(List.of()),
                first.apply(Event.Kind.KEY).map(event -> event.text(0)).orElse(null),
                timeline.startedMillis(),
                timeline.lastMillis());
    }

    private static State state(Stop stop) {
        return stop.state() == Stop.State.JOINING
                ? State.WAITING
                : State.valueOf(stop.state().name());
    }

    private Map<State, List<InstanceRef>> holders(Timeline timeline) {
        Map<State, List<InstanceRef>> holders = new EnumMap<>(State.class);
        timeline.stops().stream()
                .map(change -> change.stop().state())
                .distinct()
                .filter(Set.of(Stop.State.WAITING, Stop.State.CALLING, Stop.State.DEAD)::contains)
                .forEach(state -> stores.forEach((site, store) -> store.read(tx -> tx.histories()
                                .holders(InstanceCount.Kind.valueOf(state.name()), timeline.id(), MOST_HOLDERS))
                        .forEach(id -> holders.computeIfAbsent(State.valueOf(state.name()), unseen -> new ArrayList<>())
                                .add(new InstanceRef(site, id)))));
        return holders;
    }
}
