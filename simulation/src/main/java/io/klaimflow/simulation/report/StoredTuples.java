package io.klaimflow.simulation.report;

import io.klaimflow.lang.code.Locality;
import io.klaimflow.lang.value.FieldRule;
import io.klaimflow.lang.value.Json;
import io.klaimflow.lang.value.Pattern;
import io.klaimflow.lang.value.Shape;
import io.klaimflow.lang.value.Value;
import io.klaimflow.runtime.model.Limit;
import io.klaimflow.runtime.model.Space;
import io.klaimflow.runtime.model.UserTable;
import io.klaimflow.runtime.program.SpaceRef;
import io.klaimflow.runtime.store.Spaces;
import io.klaimflow.runtime.store.Store;
import java.util.Arrays;
import java.util.Collections;
import java.util.Iterator;
import java.util.List;
import java.util.Map;

/** Picks the tuples that a report shows. */
record StoredTuples(Store store) {
    private static final Limit SEARCHED = new Limit(10_000, 16L << 20);

    /** The oldest, as the program sees them. */
    List<List<Value>> in(SpaceRef target) {
        Space space = target.space();
        Spaces.Rows rows = store.read(transaction -> space.kind() instanceof Locality.Table table
                ? transaction
                        .rows(new UserTable(space.name(), table))
                        .oldest(List.of(any(table.columns().size())), SEARCHED)
                : transaction.spaces().scan(space, 0, Long.MAX_VALUE, SEARCHED));
        return rows.readable().stream()
                .map(Spaces.Row::tuple)
                .filter(tuple -> !space.equals(Space.FRESH) || tuple.get(0).equals(new Value.Str(target.name())))
                .map(target::unwrap)
                .toList();
    }

    private static Pattern any(int fields) {
        return new Pattern(new Shape(Collections.nCopies(fields, FieldRule.ANY)), List.of());
    }

    /** Those with the fewest wrong fields first, and of those the ones whose values begin most like the wanted ones. */
    static List<List<Value>> nearestFirst(List<List<Value>> tuples, Pattern wanted) {
        List<String> key = wanted.key().stream().map(Json::write).toList();
        return tuples.stream()
                .map(tuple -> Map.entry(tuple, distance(tuple, wanted.shape().rules(), key)))
                .sorted(Map.Entry.comparingByValue())
                .map(Map.Entry::getKey)
                .toList();
    }

    private static double distance(List<Value> tuple, List<FieldRule> rules, List<String> key) {
        double distance = Math.abs(tuple.size() - rules.size());
        Iterator<String> actuals = key.iterator();
        for (int i = 0; i < Math.min(tuple.size(), rules.size()); i++) {
            if (rules.get(i) == FieldRule.ACTUAL) {
                String wanted = actuals.next();
                int differsAt = Arrays.mismatch(
                        wanted.toCharArray(), Json.write(tuple.get(i)).toCharArray());
                distance += differsAt < 0 ? 0 : 1 - differsAt / (2.0 * wanted.length());
            } else if (!rules.get(i).admits(tuple.get(i))) {
                distance++;
            }
        }
        return distance;
    }
}
