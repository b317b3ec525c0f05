package io.klaimflow.simulation;

import io.klaimflow.lang.Klaim;
import io.klaimflow.lang.value.Json;
import io.klaimflow.lang.value.Value;
import io.klaimflow.runtime.admin.SpaceAdmin;
import io.klaimflow.runtime.model.Space;
import io.klaimflow.runtime.site.TurnLimits;
import io.klaimflow.runtime.store.Spaces;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.TreeMap;

/**
 * A generated program in which each instance leaves a receipt {@code (id, step)} for each thing that it does. The receipts
 * that are owed follow from the text alone, so they judge a run independently of the books. Some receipts hold a count that is
 * right only if the instances, or those of one key, have had their turns in order.
 *
 * @param needsOneLane whether a receipt depends on the order of tuples that have no key
 */
record Sample(
        String text,
        Map<String, String> sites,
        List<SpaceAdmin.Load> inputs,
        Receipts receipts,
        boolean needsOneLane,
        TurnLimits limits) {
    /** @param joins whether most of its parts join, choose, are cancelled or loop over matches */
    record Features(boolean services, boolean tables, boolean joins) {}

    static Sample generate(Random random, Features features) {
        return new SampleWriter(random, features).write();
    }

    SimulatedProgram subject() {
        return new SimulatedProgram(
                "sample", Klaim.load(text), sites, Map.of(), inputs, Instant.parse("2030-01-01T00:00:00Z"), limits);
    }

    /** The receipts that the run has left. */
    static List<String> receiptsIn(SimulatedSites simulated) {
        Map<String, List<List<Value>>> tuples = new TreeMap<>(Map.of(
                "service",
                simulated.services.get("service").effects,
                "topic",
                simulated.topic("topic").recordsFrom("0").stream()
                        .map(record -> record.subList(0, 2))
                        .toList()));
        Draft.SPACES.forEach(space -> tuples.put(
                space,
                FinalCount.rows(simulated.storeOf(space).store(), new Space(space)).stream()
                        .map(Spaces.Row::tuple)
                        .toList()));
        List<String> found = new ArrayList<>();
        tuples.forEach(
                (locality, some) -> some.forEach(tuple -> found.add(Receipts.of(locality, Json.writeTuple(tuple)))));
        return found;
    }
}
