package io.klaimflow.runtime.protocol.takeover;

import io.klaimflow.lang.value.Shape;
import io.klaimflow.runtime.model.Space;
import io.klaimflow.runtime.plan.Plan;
import io.klaimflow.runtime.plan.RequiredShapes;
import io.klaimflow.runtime.protocol.lane.Deployment;
import io.klaimflow.runtime.protocol.lane.Lane;
import io.klaimflow.runtime.store.Store;
import io.klaimflow.runtime.store.StoreSchema;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** Drops what earlier plans of a program have left in its stores, and the plan in force has no use for. Each step may be repeated. */
record Cleanup(String program, Ticket ticket, StoredProgram stored) {
    /** Progress rows go before their streams, since one without its stream would look like a restore. */
    void dropStreams(List<Lane> inForce) {
        Map<String, Long> epochs = inForce.stream().collect(Collectors.toMap(Lane::stream, Lane::epoch));
        for (Store store : ticket.stores()) {
            ticket.execute(store, transaction -> transaction.ledger().progress().stream()
                    .filter(row -> row.program().equals(program))
                    .forEach(row -> transaction
                            .ledger()
                            .dropProgress(row.stream(), epochs.getOrDefault(row.stream(), Long.MAX_VALUE))));
        }
        stored.streams().stream()
                .filter(at -> !epochs.containsKey(at.stream().id()))
                .forEach(at -> ticket.execute(at.store(), transaction -> transaction
                        .ledger()
                        .dropStream(at.stream().id())));
    }

    /**
     * Drops indexes and watches.
     *
     * @param inForce if empty, none is kept
     * @param former their indexes may be from a release that did not note whose they are
     */
    void dropFromSpaces(Optional<Deployment> inForce, Collection<Plan> former) {
        for (Store store : ticket.stores()) {
            StoreSchema schema = store.schema();
            Map<Space, Set<Shape>> sought = inForce.map(it -> in(store, it.plan(), RequiredShapes.sought(it.texts())))
                    .orElse(Map.of());
            Map<Space, Set<Shape>> awaited = inForce.map(it -> in(store, it.plan(), RequiredShapes.awaited(it.texts())))
                    .orElse(Map.of());
            Stream.concat(
                            Stream.of(schema.indexed(program)),
                            former.stream()
                                    .map(plan -> in(store, plan, RequiredShapes.sought(stored.texts(plan.texts())))))
                    .flatMap(shapes -> shapes.entrySet().stream())
                    .flatMap(space -> space.getValue().stream().map(shape -> Map.entry(space.getKey(), shape)))
                    .distinct()
                    .filter(index ->
                            !sought.getOrDefault(index.getKey(), Set.of()).contains(index.getValue()))
                    .forEach(index -> schema.release(index.getKey(), index.getValue(), program, ticket::require));
            Stream.concat(schema.spaces().stream(), Stream.of(Space.FRESH))
                    .filter(space -> !awaited.containsKey(space))
                    .forEach(space -> schema.unwatch(space, program, ticket::require));
        }
    }

    private static Map<Space, Set<Shape>> in(Store store, Plan plan, Map<Space, Set<Shape>> shapes) {
        shapes.keySet()
                .removeIf(space -> !Objects.requireNonNull(plan.sites().get(Plan.siteOf(space, plan.placement())))
                        .store()
                        .equals(store.id()));
        return shapes;
    }
}
