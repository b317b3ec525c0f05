package io.klaimflow.simulation;

import io.klaimflow.lang.code.Locality;
import io.klaimflow.lang.value.Failure;
import io.klaimflow.lang.value.Json;
import io.klaimflow.lang.value.Value;
import io.klaimflow.runtime.admin.SpaceAdmin;
import io.klaimflow.runtime.error.Refusal;
import io.klaimflow.runtime.model.Inbox;
import io.klaimflow.runtime.model.Space;
import io.klaimflow.runtime.model.StoredInstance;
import io.klaimflow.runtime.model.UserTable;
import io.klaimflow.runtime.site.Endpoints;
import io.klaimflow.runtime.site.Service;
import io.klaimflow.runtime.site.Settings;
import io.klaimflow.runtime.site.SiteSettings;
import io.klaimflow.runtime.site.Sites;
import io.klaimflow.runtime.site.Topic;
import io.klaimflow.runtime.store.Capture;
import io.klaimflow.runtime.store.DeadLetters;
import io.klaimflow.runtime.store.Driver;
import io.klaimflow.runtime.store.Inboxes;
import io.klaimflow.runtime.store.Spaces;
import io.klaimflow.runtime.store.Store;
import io.klaimflow.runtime.store.audit.HistoryRule;
import io.klaimflow.sql.SqlDriver;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.TreeMap;
import java.util.function.Predicate;
import java.util.stream.Stream;

/** All that outlives a simulated process: the scratch stores, the stand-ins and the books. */
final class SimulatedSites implements AutoCloseable {
    final EffectLedger effects = new EffectLedger();
    private final SimulatedProgram subject;
    private final ScratchDatabases databases;
    private final SqlDriver sql;
    private final Map<String, ScratchStore> stores = new TreeMap<>();
    final Map<String, FakeService> services = new TreeMap<>();

    /** Services that take the place of those. */
    final Map<String, Service> played = new HashMap<>();

    private final Map<String, FakeTopic> topics = new TreeMap<>();

    SimulatedSites(SimulatedProgram subject, FaultSchedule schedule, ScratchDatabases databases) {
        this.subject = subject;
        this.databases = databases;
        this.sql = new SqlDriver(schedule.environment::storeMillis);
        storeAt(Sites.DEFAULT);
        for (Locality locality : subject.program().localities().values()) {
            String name = locality.name();
            if (locality.kind() instanceof Locality.Service) {
                services.put(
                        name,
                        new FakeService(
                                name,
                                subject.services().getOrDefault(name, SimulatedProgram.Behaviour.ECHO),
                                effects,
                                schedule));
            } else if (locality.kind() instanceof Locality.Kafka) {
                topics.put(name, new FakeTopic(name, effects));
            } else if (locality.kind() instanceof Locality.Table table) {
                databases.createTable(storeOf(name).url, new UserTable(name, table));
            } else if (locality.kind() instanceof Locality.Changes changes) {
                Capture capture = new Capture(new Inbox(subject.name(), name), name, changes);
                databases.createTable(storeOf(name).url, capture.userTable());
                storeOf(name).store().schema().apply(List.of(new Capture.Install(capture, false)));
            } else if (locality.kind() instanceof Locality.Webhook) {
                storeOf(name).store().schema().createInbox(new Inbox(subject.name(), name));
            } else if (locality.kind() instanceof Locality.Sql) {
                storeOf(name).store().schema().create(new Space(name));
            }
        }
    }

    void load(SpaceAdmin.Load input) {
        String name = input.space();
        List<List<Value>> tuples = new ArrayList<>();
        input.tuples().forEach(tuples::add);
        Locality.Kind kind =
                Objects.requireNonNull(subject.program().localities().get(name)).kind();
        if (kind instanceof Locality.Kafka) {
            for (int index = 0; index < tuples.size(); index++) {
                try {
                    topic(name).append(tuples.get(index));
                } catch (Failure failure) {
                    throw misfit(index, name, failure.reason());
                }
            }
        } else if (kind instanceof Locality.Inbound inbound) {
            for (int i = 0; i < tuples.size(); i++) {
                String misfit = deliver(name, inbound, tuples.get(i)).orElse(null);
                if (misfit != null) {
                    throw misfit(i, name, misfit);
                }
            }
        } else if (kind instanceof Locality.Table table) {
            storeOf(name)
                    .store()
                    .write(transaction ->
                            transaction.rows(new UserTable(name, table)).put(tuples))
                    .forEach((index, cause) -> {
                        throw misfit(index, name, cause);
                    });
        } else {
            add(new Space(name), tuples);
        }
    }

    private static Refusal misfit(int index, String locality, String cause) {
        return new Refusal("tuple " + (index + 1) + " does not fit " + locality + ": " + cause);
    }

    /** Adds a change or a delivery as the outside would, and gives the reason if none could be like it. */
    Optional<String> deliver(String locality, Locality.Inbound kind, List<Value> tuple) {
        boolean isChange = kind instanceof Locality.Changes;
        if (tuple.size() != kind.fields().size()) {
            return Optional.of("its tuples are (" + String.join(", ", kind.fields()) + ")");
        } else if (!(tuple.get(0) instanceof Value.Str first)
                || (isChange && !first.value().matches("insert|update|delete"))) {
            return Optional.of((isChange
                            ? "a change begins with \"insert\", \"update\" or \"delete\""
                            : "a delivery begins with its id, a string")
                    + ", and not with " + Json.excerpt(tuple.get(0)));
        }
        Inboxes.Delivery delivery =
                new Inboxes.Delivery(isChange ? null : ((Value.Str) tuple.get(0)).value(), Json.writeTuple(tuple));
        if (!storeOf(locality)
                .store()
                .write(tx -> tx.inboxes().add(new Inbox(subject.name(), locality), List.of(delivery), tx.nowMillis()))
                .isEmpty()) {
            effects.post(EffectLedger.Kind.TUPLE, locality, tuple, 1);
        }
        return Optional.empty();
    }

    /** Removes tuples from a space on behalf of the outside, and gives them. */
    List<List<Value>> take(Space space, Predicate<List<Value>> wanted) {
        Store store = storeOf(space.name()).store();
        List<Spaces.Row> rows = FinalCount.rows(store, space).stream()
                .filter(row -> wanted.test(row.tuple()))
                .toList();
        List<List<Value>> tuples = rows.stream().map(Spaces.Row::tuple).toList();
        if (!rows.isEmpty()) {
            store.execute(transaction -> transaction
                    .spaces()
                    .remove(space, rows.stream().map(Spaces.Row::id).toList()));
            effects.changed(space, tuples, List.of());
        }
        return tuples;
    }

    void add(Space space, List<List<Value>> tuples) {
        if (!tuples.isEmpty()) {
            storeOf(space.name())
                    .store()
                    .execute(transaction -> transaction.spaces().add(space, tuples));
            effects.changed(space, List.of(), tuples);
        }
    }

    ScratchStore storeOf(String locality) {
        return storeAt(subject.sites().getOrDefault(locality, Sites.DEFAULT));
    }

    private ScratchStore storeAt(String site) {
        return stores.computeIfAbsent(site, unused -> new ScratchStore(databases, sql, effects));
    }

    List<ScratchStore> stores() {
        return List.copyOf(stores.values());
    }

    FakeTopic topic(String locality) {
        return Objects.requireNonNull(topics.get(locality));
    }

    List<Runnable> takeReplies() {
        return services.values().stream()
                .flatMap(service -> service.takeReplies().stream())
                .toList();
    }

    /** The sites as one process has them. */
    Sites seenBy(SimulatedProcess process) {
        Map<String, Store> byAddress = new HashMap<>();
        stores.values().forEach(scratch -> byAddress.put(scratch.store().address(), scratch.seenBy(process)));
        Driver driver = new Driver() {
            @Override
            public String address(String url) {
                return url;
            }

            @Override
            public List<String> script(String url, List<Capture.Step> steps) {
                return sql.script(url, steps);
            }

            @Override
            public Store open(String url, Access access) {
                return Objects.requireNonNull(byAddress.get(url));
            }
        };
        Map<String, Topic> ownTopics = new HashMap<>();
        topics.forEach((name, topic) -> ownTopics.put(name, topic.seenBy(process)));
        Map<String, Service> ownServices = new HashMap<>(services);
        ownServices.putAll(played);
        Settings settings = new Settings(
                storeAt(Sites.DEFAULT).store().address(),
                subject.sites().keySet().stream()
                        .map(locality -> SiteSettings.of(
                                locality, storeOf(locality).store().address()))
                        .toList(),
                subject.limits(),
                HistoryRule.DEFAULT);
        return new Sites(
                driver,
                settings,
                ClassLoader.getPlatformClassLoader(),
                new Endpoints(ownServices, ownTopics, Map.of()));
    }

    /** Call it when nothing can move. */
    List<Violation> violations() {
        return violations(List.of());
    }

    /** @param calling the instances whose calls are not over */
    List<Violation> violations(List<StoredInstance> calling) {
        List<EffectLedger.Posting> postings =
                stores().stream().flatMap(store -> store.postings().stream()).toList();
        FinalCount stocktaking = new FinalCount(effects);
        return effects.balance(postings, () -> {
            stores().forEach(scratch -> stocktaking.count(scratch.store()));
            calling.forEach(
                    call -> effects.post(effects.restore(storeAt(Sites.DEFAULT).store(), call), -1));
            List<StoredInstance> atRest = Stream.of(
                            calling.stream(),
                            deadLetters().stream().map(DeadLetters.Letter::instance),
                            stores().stream()
                                    .flatMap(scratch -> FinalCount.waiters(scratch.store()).stream())
                                    .map(row -> row.waiter().instance()))
                    .flatMap(some -> some)
                    .toList();
            stocktaking.countJoins(
                    atRest, stores().stream().map(ScratchStore::store).toList());
            stocktaking.countHeld(
                    subject.name(), atRest, locality -> storeOf(locality).store());
            topics.forEach((name, topic) -> topic.recordsFrom(position(name).orElse(topic.start()))
                    .forEach(unread -> effects.post(EffectLedger.Kind.TUPLE, name, unread, -1)));
            for (Locality locality : subject.program().localities().values()) {
                if (locality.kind() instanceof Locality.Clock clock) {
                    position(locality.name())
                            .ifPresent(reached ->
                                    stocktaking.count(locality.name(), clock, Long.parseLong(reached), postings));
                }
            }
        });
    }

    /** Whether any source has made a batch. */
    boolean moved() {
        return stores().stream()
                .flatMap(scratch ->
                        scratch.store().read(transaction -> transaction.ledger().streams()).stream())
                .anyMatch(stream -> stream.txid() > 0);
    }

    List<DeadLetters.Letter> deadLetters() {
        return stores().stream()
                .flatMap(scratch -> FinalCount.deadLetters(scratch.store()).stream())
                .map(DeadLetters.Row::letter)
                .toList();
    }

    private Optional<String> position(String locality) {
        return storeAt(Sites.DEFAULT)
                .store()
                .read(transaction -> transaction.catalog().cursor(subject.name(), locality));
    }

    @Override
    public void close() {
        stores.values().forEach(ScratchStore::close);
        databases.close();
    }
}
