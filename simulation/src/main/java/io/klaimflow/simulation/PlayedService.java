package io.klaimflow.simulation;

import io.klaimflow.lang.testing.TestSuite;
import io.klaimflow.lang.value.Json;
import io.klaimflow.lang.value.Value;
import io.klaimflow.runtime.model.Due;
import io.klaimflow.runtime.model.InstanceState;
import io.klaimflow.runtime.model.Limit;
import io.klaimflow.runtime.model.Space;
import io.klaimflow.runtime.site.HttpStatuses;
import io.klaimflow.runtime.site.Service;
import io.klaimflow.runtime.site.Service.Outcome;
import io.klaimflow.runtime.site.Service.Policy;
import io.klaimflow.runtime.site.Service.Reach;
import io.klaimflow.runtime.site.Service.Reply;
import io.klaimflow.runtime.site.Service.Setback;
import io.klaimflow.runtime.store.Calls;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.function.BiConsumer;
import java.util.stream.Stream;

/** A service whose requests a test takes, and whose replies it gives. It outlives a crash of the program, as a real one would. */
final class PlayedService implements Service {
    /** How long a request that the test has taken may hold up a cancellation. */
    private static final long TIMEOUT_MILLIS = 30_000;

    private static final Limit ALL = new Limit(Integer.MAX_VALUE, Long.MAX_VALUE);

    /** The concurrency is high, so that requests without a reply do not hide later ones. */
    private static final Policy POLICY =
            new Policy(Optional.empty(), Policy.DEFAULT.attempts(), Policy.DEFAULT.backoff(), 2000, Duration.ZERO);

    /** One attempt at a call. It is the same one when a crash makes the program send it again. */
    private static final class Flight {
        final Value id;
        final List<Value> request;
        final long sentMillis;
        final CompletableFuture<Outcome> outcome = new CompletableFuture<>();
        boolean isCancelled;

        Flight(Value id, List<Value> request, long sentMillis) {
            this.id = id;
            this.request = request;
            this.sentMillis = sentMillis;
        }
    }

    private final String locality;
    private final Space sent;
    private final Space given;
    private final SimulatedSites sites;
    private final TestClock clock;
    private final List<String> programs;
    private final Map<String, Flight> byKey = new LinkedHashMap<>();
    private final List<List<Value>> unshown = new ArrayList<>();
    private final Set<Value> answered = new HashSet<>();
    /** The keys of the calls whose attempts have ended. */
    private final Set<String> tried = new HashSet<>();

    private long flights;

    /** @param programs the names of all that can call it */
    PlayedService(
            String locality, TestSuite.StandIn spaces, SimulatedSites sites, TestClock clock, List<String> programs) {
        this.locality = locality;
        this.sent = new Space(spaces.sent());
        this.given = new Space(spaces.given());
        this.sites = sites;
        this.clock = clock;
        this.programs = programs;
    }

    @Override
    public String address() {
        return "the stand-in for " + locality;
    }

    @Override
    public Policy policy() {
        return POLICY;
    }

    /** A probe without a reply would hide every other request from the test. */
    @Override
    public boolean isSparedInOutages() {
        return false;
    }

    @Override
    public void check(List<Value> request) {}

    @Override
    public CompletableFuture<Outcome> call(Call call) {
        List<Value> request = call.request();
        return byKey.computeIfAbsent(call.key(), unseen -> {
                    Flight flight = new Flight(Value.Num.of(++flights), request, clock.nowMillis());
                    unshown.add(Stream.concat(Stream.of(flight.id), request.stream())
                            .toList());
                    return flight;
                })
                .outcome;
    }

    /** Call it after each round. Shows new requests to the test, and says whether any attempt has ended. */
    boolean followCalls() {
        sites.add(sent, List.copyOf(unshown));
        unshown.clear();
        if (byKey.isEmpty()) {
            return false;
        }
        Map<String, Calls.Row> leased = new HashMap<>();
        rows().stream()
                .filter(row -> row.state() != Calls.State.DUE)
                .forEach(row -> leased.put(
                        Objects.requireNonNull(
                                ((InstanceState.CallState) row.instance().state()).key()),
                        row));
        boolean anyEnded = false;
        for (Map.Entry<String, Flight> entry : List.copyOf(byKey.entrySet())) {
            Flight flight = entry.getValue();
            Calls.Row row = leased.get(entry.getKey());
            if (row == null) {
                // Its end is committed, so the next request with this key is a retry, which the test must see.
                withdraw(flight);
                byKey.remove(entry.getKey());
                tried.add(entry.getKey());
            } else if (row.isAlerted() && !flight.outcome.isDone()) {
                anyEnded |= cancel(flight);
            }
        }
        return anyEnded;
    }

    private boolean cancel(Flight flight) {
        flight.isCancelled = true;
        if (withdraw(flight)) {
            return flight.outcome.complete(
                    new Setback("the test did not take the request", Reach.UNSENT, Duration.ZERO));
        }
        return clock.nowMillis() >= flight.sentMillis + TIMEOUT_MILLIS
                && flight.outcome.complete(
                        new Setback("the test did not reply within 30s", Reach.UNKNOWN, Duration.ZERO));
    }

    /** Says whether the request was still there. */
    private boolean withdraw(Flight flight) {
        return !answered.contains(flight.id)
                && !sites.take(sent, tuple -> tuple.get(0).equals(flight.id)).isEmpty();
    }

    /** Call it after each round of the test. A reply that comes after its attempt has ended is lost. */
    void passReplies(BiConsumer<Integer, String> misuseAt) {
        for (List<Value> reply : sites.take(given, any -> true)) {
            Value id = reply.get(1);
            if (!answered.add(id)) {
                misuseAt.accept(
                        ((Value.Num) reply.get(0)).value().intValueExact(),
                        "this is a second reply to one request; take the next request with `in` first");
            }
            Outcome outcome = outcome(List.copyOf(reply.subList(2, reply.size())));
            byKey.forEach((key, flight) -> {
                if (flight.id.equals(id)) {
                    // The test does not see what a crash repeats, so its reply cannot be about that.
                    flight.outcome.complete(
                            outcome instanceof Conflict conflict && !tried.contains(key) ? conflict.first() : outcome);
                }
            });
        }
    }

    /** A status and a body mean what they do over HTTP. Any other tuple is a Java class's. */
    private static Outcome outcome(List<Value> reply) {
        if (reply.size() != 2 || !Json.write(reply.get(0)).matches("[1-5][0-9][0-9]")) {
            return new Reply(reply, true);
        }
        int status = ((Value.Num) reply.get(0)).value().intValueExact();
        return HttpStatuses.DEFAULT.outcome(status, Optional.empty(), new Reply(reply, status / 100 == 2));
    }

    /** When the next attempt at a cancelled call times out. */
    long dueMillis() {
        return open().filter(flight -> flight.isCancelled)
                .mapToLong(flight -> flight.sentMillis + TIMEOUT_MILLIS)
                .min()
                .orElse(Due.NEVER);
    }

    List<List<Value>> unanswered() {
        return open().map(flight -> flight.request).toList();
    }

    private Stream<Flight> open() {
        return byKey.values().stream().filter(flight -> !flight.outcome.isDone());
    }

    /** The calls that are in flight, or wait for their next attempt. */
    List<Calls.Row> rows() {
        return sites.storeOf(locality).store().read(transaction -> programs.stream()
                .flatMap(program -> transaction.calls().due(program, locality, Long.MAX_VALUE, ALL).stream())
                .toList());
    }

    @Override
    public void close() {}
}
