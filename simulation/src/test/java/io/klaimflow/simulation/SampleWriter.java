package io.klaimflow.simulation;

import io.klaimflow.lang.value.Value;
import io.klaimflow.runtime.admin.SpaceAdmin;
import io.klaimflow.runtime.site.TurnLimits;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.TreeMap;

/** Writes one {@link Sample}: a trigger of a few parts, maybe under a key, and what serves them. */
final class SampleWriter {
    private final Random random;
    private final Sample.Features features;
    private final Draft draft;
    private final int instances;
    private final List<String> processes = new ArrayList<>();
    private final List<SpaceAdmin.Load> inputs = new ArrayList<>();
    private final Map<String, String> sites = new TreeMap<>();

    /** How many keys the trigger has, or 0 if it has no {@code by}. */
    private final int keys;

    SampleWriter(Random random, Sample.Features features) {
        this.random = random;
        this.features = features;
        // A joining part takes several times the commits of another, so there are fewer instances and parts.
        this.instances = 2 + random.nextInt(features.joins() ? 2 : 5);
        this.draft = new Draft(random, instances);
        this.keys = random.nextInt(5) < 2 ? 1 + random.nextInt(3) : 0;
    }

    Sample write() {
        boolean fromTopic = random.nextInt(6) == 0;
        for (String space : fromTopic ? Draft.SPACES : List.of("source", "a", "b", "c")) {
            draft.declarations.add("newloc(" + space + " : sql).");
            place(space);
        }
        draft.declarations.add(
                "newloc(service : service). newloc(topic : kafka)." + (fromTopic ? " newloc(source : kafka)." : ""));
        List<List<Value>> ids = new ArrayList<>();
        for (int id = 0; id < instances; id++) {
            ids.add(List.of(Value.NULL, Value.Num.of(id)));
        }
        inputs.add(new SpaceAdmin.Load("source", ids));
        StringBuilder trigger =
                new StringBuilder("in(_, !id)@source" + (keys == 0 ? "" : " by(id % " + keys + ")") + ".\n");
        boolean ordersTuples = features.joins() ? random.nextInt(4) == 0 : random.nextBoolean();
        if (ordersTuples) {
            trigger.append(countedTurn()).append(".\n");
        }
        // With a key, the count may be read before any number of pauses, and be written by a child after them.
        String counter = draft.space();
        if (keys > 0) {
            trigger.append("inall(\"ended\", id % " + keys + ", !ended)@" + counter + ".\n");
        }
        for (int parts = 1 + (features.joins() ? random.nextInt(5) / 4 : random.nextInt(4)); parts > 0; parts--) {
            trigger.append(features.joins() && random.nextInt(8) > 0 ? joiningPart() : part())
                    .append(".\n");
        }
        processes.add(trigger + (keys > 0 ? endUnderKey(counter) : draft.receipt(draft.space())));
        if (random.nextBoolean()) {
            processes.add("out(\"once\")@" + draft.owed(draft.space(), "[\"once\"]"));
        }
        return new Sample(
                String.join("\n", draft.declarations) + "\n" + String.join("\n| ", processes),
                sites,
                inputs,
                draft.receipts,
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
        String counter = draft.space();
        String log = draft.space();
        for (int id = 0; id < instances; id++) {
            for (int round = 0; round < rounds; round++) {
                draft.owed(log, "[\"turn\",%d,%d,%d]".formatted(id, round, id / groups * rounds + round));
            }
            if (id < groups) {
                draft.owed(counter, "[\"turns\",%d,%d]".formatted(id, (instances - id + groups - 1) / groups * rounds));
            }
        }
        return ("for(round = range(0, %d)) { inall(\"turns\", id %% %d, !turns)@%s. out(\"turn\", id, round, sum(turns))@%s."
                        + " out(\"turns\", id %% %2$d, sum(turns) + 1)@%3$s }")
                .formatted(rounds, groups, counter, log);
    }

    /** Three children end at different times and places, and the next tuple of the key must find all their tuples. */
    private String endUnderKey(String counter) {
        String log = draft.space();
        for (int id = 0; id < instances; id++) {
            draft.owed(log, "[\"found\",%d,%d]".formatted(id, id < keys ? 0 : 3));
            for (int child = 0; child < 3 && id + keys >= instances; child++) {
                draft.owed(counter, "[\"ended\",%d,%d]".formatted(id % keys, child));
            }
        }
        return ("out(\"found\", id, len(ended))@%s. (each(child = [0, 1]). %s. { if child == id %% 2 then sleep(%d) }. out(\"ended\", id %% %d, child)@%s"
                        + " | %s. out(\"ended\", id %% %4$d, 2)@%5$s. %s)")
                .formatted(
                        log,
                        draft.receipt(draft.space(), 2),
                        random.nextInt(3000),
                        keys,
                        counter,
                        draft.receipt(draft.space()),
                        draft.receipt(draft.space()));
    }

    private String part() {
        int n = draft.nextStep();
        String here = draft.space();
        String there = draft.space();
        return switch (random.nextInt(features.services() ? 13 : 11)) {
            case 0 -> draft.receipt(here);
            case 1 -> draft.receipt("topic");
            case 2 -> "sleep(" + (1 + random.nextInt(5000)) + " * id). " + draft.receipt(here);
            case 3 -> {
                processes.add("in(\"ask\", %d, !id)@%s. out(\"answer\", %1$d, id)@%s".formatted(n, here, there));
                yield "out(\"ask\", %d, id)@%s. in(\"answer\", %1$d, id)@%s".formatted(n, here, there);
            }
            case 4 ->
                "{ if in(\"never\", id)@%s within 3d then out(\"wrong\")@%1$s else %s }"
                        .formatted(here, draft.receipt(there));
            case 5 -> {
                // A value that differs in each attempt must be the same in both stores, or the wait never ends.
                yield "let(u = uuid()). out(u, now())@%s. out(u, id, 0)@%s. in(u, _)@%1$s. in(u, id, 0)@%2$s"
                        .formatted(here, there);
            }
            case 6 -> {
                inputs.add(new SpaceAdmin.Load(here, List.of(List.of(new Value.Str("count" + n), Value.Num.of(0)))));
                draft.owed(here, "[\"count" + n + "\"," + instances + "]");
                yield random.nextBoolean()
                        ? "in(\"count%d\", !c%1$d)@%s. %s. out(\"count%1$d\", c%1$d + 1)@%2$s"
                                .formatted(n, here, draft.receipt(there))
                        : "atomic { if inp(\"count%d\", !c%1$d)@%s then out(\"count%1$d\", c%1$d + 1)@%2$s }"
                                .formatted(n, here);
            }
            case 7 -> "for(k = [1, 2]) { %s. %s }".formatted(draft.receipt(here, 2), draft.receipt(there, 2));
            case 8 -> {
                draft.declarations.add("proc Hop%d(id, left) { if left > 0 then %s. %s. Hop%1$d(id, left - 1) }"
                        .formatted(n, draft.receipt(here, 2), draft.receipt(there, 2)));
                yield "eval(Hop%d(id, 2))@%s".formatted(n, here);
            }
            case 9 -> "eval(each(k = [1, 2, 3]). %s)@%s".formatted(draft.receipt(here, 3), there);
            // Such a list is large enough to be stored once, however many instances are bound to it.
            case 10 ->
                "let(big = range(0, 700)). for(k = [1, 2]) { %s. sleep(big[k] - 1). %s }"
                        .formatted(draft.receipt(here, 2), draft.receipt(there, 2));
            case 11 -> draft.receipt("service");
            default -> draft.receipt("service") + ". in(200, !reply" + n + ")@service";
        };
    }

    private String joiningPart() {
        JoiningParts joining = new JoiningParts(draft);
        RacingParts racing = new RacingParts(draft);
        return switch (random.nextInt(features.services() ? 15 : 12)) {
            case 0 -> joining.join();
            case 1 -> joining.calls();
            case 2 -> joining.where();
            case 3 -> joining.loop();
            case 4 -> joining.abandonedLoop();
            case 5 -> features.tables() ? joining.rows(table()) : joining.loop();
            case 6 -> racing.select();
            case 7, 8 -> racing.order();
            case 9 -> racing.cancelledJoin();
            case 10 -> racing.failingChild();
            case 11 -> racing.retries();
            default -> racing.charge();
        };
    }

    private String table() {
        String name = "rows" + draft.nextStep();
        draft.declarations.add("newloc(%s : table(key id, key row, number)).".formatted(name));
        place(name);
        return name;
    }

    private void place(String locality) {
        if (random.nextInt(3) > 0) {
            sites.put(locality, "site" + random.nextInt(2));
        }
    }
}
