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
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.TreeMap;

/**
 * A generated program in which each instance leaves a receipt {@code (id, step)} for each thing that it does. The receipts
 * that are owed follow from the text alone, so they judge a run independently of the books. Some receipts hold a count that is
 * right only if the instances, or those of one key, have had their turns in order.
 *
 * @param receipts by locality, as sorted JSON
 * @param needsOneLane whether a receipt depends on the order of tuples that have no key
 */
record Sample(
        String text,
        Map<String, String> sites,
        List<SpaceAdmin.Load> inputs,
        Map<String, List<String>> receipts,
        boolean needsOneLane,
        TurnLimits limits) {
    private static final List<String> SPACES = List.of("a", "b", "c");

    static Sample generate(Random random, boolean withServices) {
        return new Writer(random, withServices).write();
    }

    SimulatedProgram subject() {
        return new SimulatedProgram(
                "sample", Klaim.load(text), sites, Map.of(), inputs, Instant.parse("2030-01-01T00:00:00Z"), limits);
    }

    private static final class Writer {
        private final Random random;
        private final boolean withServices;
        private final int instances;
        private final List<String> declarations = new ArrayList<>();
        private final List<String> processes = new ArrayList<>();
        private final List<SpaceAdmin.Load> inputs = new ArrayList<>();
        private final Map<String, List<String>> receipts = new TreeMap<>();

        /** How many keys the trigger has, or 0 if it has no {@code by}. */
        private final int keys;

        private int step;

        Writer(Random random, boolean withServices) {
            this.random = random;
            this.withServices = withServices;
            this.instances = 2 + random.nextInt(5);
            this.keys = random.nextInt(5) < 2 ? 1 + random.nextInt(3) : 0;
        }

        Sample write() {
            Map<String, String> sites = new TreeMap<>();
            boolean fromTopic = random.nextInt(6) == 0;
            for (String space : fromTopic ? SPACES : List.of("source", "a", "b", "c")) {
                declarations.add("newloc(" + space + " : sql).");
                if (random.nextInt(3) > 0) {
                    sites.put(space, "site" + random.nextInt(2));
                }
            }
            declarations.add("newloc(service : service). newloc(topic : kafka)."
                    + (fromTopic ? " newloc(source : kafka)." : ""));
            List<List<Value>> ids = new ArrayList<>();
            for (int id = 0; id < instances; id++) {
                ids.add(List.of(Value.NULL, Value.Num.of(id)));
            }
            inputs.add(new SpaceAdmin.Load("source", ids));
            StringBuilder trigger =
                    new StringBuilder("in(_, !id)@source" + (keys == 0 ? "" : " by(id % " + keys + ")") + ".\n");
            boolean ordersTuples = random.nextBoolean();
            if (ordersTuples) {
                trigger.append(countedTurn()).append(".\n");
            }
            // With a key, the count may be read before any number of pauses, and be written by a child after them.
            String counter = space();
            if (keys > 0) {
                trigger.append("inall(\"ended\", id % " + keys + ", !ended)@" + counter + ".\n");
            }
            for (int parts = 1 + random.nextInt(4); parts > 0; parts--) {
                trigger.append(part()).append(".\n");
            }
            processes.add(trigger + (keys > 0 ? endUnderKey(counter) : receipt(space())));
            if (random.nextBoolean()) {
                processes.add("out(\"once\")@" + owed(space(), "[\"once\"]"));
            }
            receipts.values().forEach(Collections::sort);
            return new Sample(
                    String.join("\n", declarations) + "\n" + String.join("\n| ", processes),
                    sites,
                    inputs,
                    receipts,
                    ordersTuples && keys == 0,
                    new TurnLimits(
                            TurnLimits.DEFAULT.atomicTime(),
                            TurnLimits.DEFAULT.atomicBytes(),
                            random.nextBoolean() ? 1 + random.nextInt(2) : 1000));
        }

        /** Reads a count, goes elsewhere, and raises the count, in a few rounds and with no pause. */
        private String countedTurn() {
            int groups = Math.max(keys, 1);
            int rounds = 1 + random.nextInt(3);
            String counter = space();
            String log = space();
            for (int id = 0; id < instances; id++) {
                for (int round = 0; round < rounds; round++) {
                    owed(log, "[\"turn\",%d,%d,%d]".formatted(id, round, id / groups * rounds + round));
                }
                if (id < groups) {
                    owed(counter, "[\"turns\",%d,%d]".formatted(id, (instances - id + groups - 1) / groups * rounds));
                }
            }
            return ("for(round = range(0, %d)) { inall(\"turns\", id %% %d, !turns)@%s. out(\"turn\", id, round, sum(turns))@%s."
                            + " out(\"turns\", id %% %2$d, sum(turns) + 1)@%3$s }")
                    .formatted(rounds, groups, counter, log);
        }

        /** Three children end at different times and places, and the next tuple of the key must find all their tuples. */
        private String endUnderKey(String counter) {
            String log = space();
            for (int id = 0; id < instances; id++) {
                owed(log, "[\"found\",%d,%d]".formatted(id, id < keys ? 0 : 3));
                for (int child = 0; child < 3 && id + keys >= instances; child++) {
                    owed(counter, "[\"ended\",%d,%d]".formatted(id % keys, child));
                }
            }
            return ("out(\"found\", id, len(ended))@%s. (each(child = [0, 1]). %s. { if child == id %% 2 then sleep(%d) }. out(\"ended\", id %% %d, child)@%s"
                            + " | %s. out(\"ended\", id %% %4$d, 2)@%5$s. %s)")
                    .formatted(
                            log,
                            receipt(space(), 2),
                            random.nextInt(3000),
                            keys,
                            counter,
                            receipt(space()),
                            receipt(space()));
        }

        private String part() {
            int n = ++step;
            String here = space();
            String there = space();
            return switch (random.nextInt(withServices ? 13 : 11)) {
                case 0 -> receipt(here);
                case 1 -> receipt("topic");
                case 2 -> "sleep(" + (1 + random.nextInt(5000)) + " * id). " + receipt(here);
                case 3 -> {
                    processes.add("in(\"ask\", %d, !id)@%s. out(\"answer\", %1$d, id)@%s".formatted(n, here, there));
                    yield "out(\"ask\", %d, id)@%s. in(\"answer\", %1$d, id)@%s".formatted(n, here, there);
                }
                case 4 ->
                    "{ if in(\"never\", id)@%s within 3d then out(\"wrong\")@%1$s else %s }"
                            .formatted(here, receipt(there));
                case 5 -> {
                    // A value that differs in each attempt must be the same in both stores, or the wait never ends.
                    yield "let(u = uuid()). out(u, now())@%s. out(u, id, 0)@%s. in(u, _)@%1$s. in(u, id, 0)@%2$s"
                            .formatted(here, there);
                }
                case 6 -> {
                    inputs.add(
                            new SpaceAdmin.Load(here, List.of(List.of(new Value.Str("count" + n), Value.Num.of(0)))));
                    owed(here, "[\"count" + n + "\"," + instances + "]");
                    yield random.nextBoolean()
                            ? "in(\"count%d\", !c%1$d)@%s. %s. out(\"count%1$d\", c%1$d + 1)@%2$s"
                                    .formatted(n, here, receipt(there))
                            : "atomic { if inp(\"count%d\", !c%1$d)@%s then out(\"count%1$d\", c%1$d + 1)@%2$s }"
                                    .formatted(n, here);
                }
                case 7 -> "for(k = [1, 2]) { %s. %s }".formatted(receipt(here, 2), receipt(there, 2));
                case 8 -> {
                    declarations.add("proc Hop%d(id, left) { if left > 0 then %s. %s. Hop%1$d(id, left - 1) }"
                            .formatted(n, receipt(here, 2), receipt(there, 2)));
                    yield "eval(Hop%d(id, 2))@%s".formatted(n, here);
                }
                case 9 -> "eval(each(k = [1, 2, 3]). %s)@%s".formatted(receipt(here, 3), there);
                // Such a list is large enough to be stored once, however many instances are bound to it.
                case 10 ->
                    "let(big = range(0, 700)). for(k = [1, 2]) { %s. sleep(big[k] - 1). %s }"
                            .formatted(receipt(here, 2), receipt(there, 2));
                case 11 -> receipt("service");
                default -> receipt("service") + ". in(200, !reply" + n + ")@service";
            };
        }

        private String space() {
            return SPACES.get(random.nextInt(SPACES.size()));
        }

        private String receipt(String locality) {
            return receipt(locality, 1);
        }

        private String receipt(String locality, int times) {
            step++;
            for (int i = 0; i < times * instances; i++) {
                owed(locality, "[\"" + i % instances + "\"," + step + "]");
            }
            return "out(str(id), " + step + ")@" + locality;
        }

        private String owed(String locality, String tuple) {
            receipts.computeIfAbsent(locality, unused -> new ArrayList<>()).add(tuple);
            return locality;
        }
    }

    /** What the run has left, in the form of {@link #receipts}. */
    static Map<String, List<String>> receiptsIn(SimulatedSites simulated) {
        Map<String, List<List<Value>>> tuples = new HashMap<>(Map.of(
                "service",
                simulated.services.get("service").effects,
                "topic",
                simulated.topic("topic").recordsFrom("0")));
        SPACES.forEach(space -> tuples.put(
                space,
                FinalCount.rows(simulated.storeOf(space).store(), new Space(space)).stream()
                        .map(Spaces.Row::tuple)
                        .toList()));
        Map<String, List<String>> found = new TreeMap<>();
        tuples.forEach((locality, some) ->
                found.put(locality, some.stream().map(Json::writeTuple).sorted().toList()));
        found.values().removeIf(List::isEmpty);
        return found;
    }
}
