package io.klaimflow.runtime.admin;

import io.klaimflow.runtime.model.InstanceCount;
import io.klaimflow.runtime.plan.Plan;
import io.klaimflow.runtime.plan.PlanJson;
import io.klaimflow.runtime.program.TextCache;
import io.klaimflow.runtime.protocol.takeover.ClockAhead;
import io.klaimflow.runtime.store.Copies;
import io.klaimflow.runtime.store.Store;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/**
 * What the stores say of one program.
 *
 * @param reason why it is stuck or stopped, if that is known
 * @param text the id of its newest text
 * @param copies those that are running
 * @param isNeglected whether it is stopped while inserts that could wake its waiters pile up
 */
public record ProgramStatus(
        String name,
        Liveness.State state,
        @Nullable String reason,
        String text,
        List<Copies.Copy> copies,
        Map<InstanceCount.Kind, Long> counts,
        List<ClockAhead> clocksAhead,
        boolean isNeglected) {
    private static final int MANY_ARRIVALS = 1000;

    /** By name. */
    public static List<ProgramStatus> all(List<Store> stores) {
        Map<String, Plan> newest = new TreeMap<>();
        for (Store store : stores) {
            store.read(tx -> tx.catalog().plans())
                    .forEach(saved -> newest.computeIfAbsent(saved.program(), unseen -> PlanJson.read(saved.json())));
        }
        Map<String, Map<InstanceCount.Kind, Long>> counts = new HashMap<>();
        for (InstanceCount.Kind kind : InstanceCount.Kind.values()) {
            stores.stream()
                    .flatMap(store -> store.read(tx -> tx.tally(kind)).stream())
                    .forEach(tally -> counts.computeIfAbsent(tally.program(), unseen -> new HashMap<>())
                            .merge(kind, tally.count(), Long::sum));
        }
        return newest.values().stream()
                .map(plan -> of(plan, stores, counts.getOrDefault(plan.program(), Map.of())))
                .toList();
    }

    public long count(InstanceCount.Kind kind) {
        return counts.getOrDefault(kind, 0L);
    }

    private static ProgramStatus of(Plan plan, List<Store> stores, Map<InstanceCount.Kind, Long> counts) {
        String name = plan.program();
        Liveness liveness = Liveness.of(plan, stores);
        return new ProgramStatus(
                name,
                liveness.state(),
                liveness.reason(),
                plan.texts().get(0),
                liveness.copies(),
                counts,
                ClockAhead.in(
                        Liveness.home(plan, stores),
                        name,
                        new TextCache().get(stores, name, plan.texts().get(0)),
                        System.currentTimeMillis()),
                liveness.copies().isEmpty()
                        && liveness.isKnown()
                        && stores.stream()
                                .anyMatch(store -> store.read(tx -> tx.spaces().arrivals(name, MANY_ARRIVALS))
                                                .size()
                                        == MANY_ARRIVALS));
    }
}
