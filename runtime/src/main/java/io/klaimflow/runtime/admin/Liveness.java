package io.klaimflow.runtime.admin;

import io.klaimflow.runtime.plan.Plan;
import io.klaimflow.runtime.site.Sites;
import io.klaimflow.runtime.store.Copies;
import io.klaimflow.runtime.store.Store;
import io.klaimflow.runtime.store.Transaction;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.TreeMap;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Whether a program runs, by its copies' heartbeats.
 *
 * @param reason why it is stuck or stopped, if that is known
 * @param copies those that are running
 * @param servicesDown the last failure of each service that answers none of their calls
 * @param isKnown false without the program's default store
 */
public record Liveness(
        State state,
        @Nullable String reason,
        List<Copies.Copy> copies,
        Map<String, String> servicesDown,
        boolean isKnown) {
    public enum State {
        RUNNING,
        STOPPED,
        PAUSED,
        /** A copy is running, but something keeps it from working. */
        STUCK
    }

    public static Liveness of(Plan plan, List<Store> stores) {
        String name = plan.program();
        Plan.Site site = Objects.requireNonNull(plan.sites().get(Sites.DEFAULT));
        Store home = home(plan, stores);
        boolean isKnown = home.id().equals(site.store());
        List<Copies.Copy> known = home.read(tx -> tx.copies().of(name));
        long now = home.read(Transaction::nowMillis);
        List<Copies.Copy> running =
                known.stream().filter(copy -> copy.isRunning(now)).toList();
        Map<String, String> servicesDown = new TreeMap<>();
        running.forEach(copy -> servicesDown.putAll(copy.servicesDown()));
        String trouble = Stream.concat(
                        running.stream()
                                .map(Copies.Copy::trouble)
                                .filter(Objects::nonNull)
                                .limit(1),
                        servicesDown.entrySet().stream()
                                .map(service -> service.getKey() + " is down, or refuses the calls that are left: "
                                        + service.getValue()))
                .reduce((one, other) -> one + "; " + other)
                .orElse(null);
        State state =
                stores.stream().anyMatch(store -> store.read(tx -> tx.catalog().isPaused(name)))
                        ? State.PAUSED
                        : running.isEmpty() ? State.STOPPED : trouble == null ? State.RUNNING : State.STUCK;
        String reason = !isKnown
                ? "only its default store, " + site.address() + ", knows whether it runs"
                : running.isEmpty() ? ending(known) : trouble;
        return new Liveness(state, reason, running, servicesDown, isKnown);
    }

    /** The program's default store, or else any. */
    static Store home(Plan plan, List<Store> stores) {
        String id = Objects.requireNonNull(plan.sites().get(Sites.DEFAULT)).store();
        return stores.stream()
                .filter(store -> store.id().equals(id))
                .findFirst()
                .orElse(stores.get(0));
    }

    /** A copy that stops cleanly leaves no row. */
    private static @Nullable String ending(List<Copies.Copy> gone) {
        return gone.stream()
                .max(Comparator.comparingLong(Copies.Copy::beatMillis))
                .map(last -> last.ended()
                        ? last.trouble()
                        : last.process() + " has been silent since "
                                + Instant.ofEpochMilli(last.beatMillis()).truncatedTo(ChronoUnit.SECONDS))
                .orElse(null);
    }
}
