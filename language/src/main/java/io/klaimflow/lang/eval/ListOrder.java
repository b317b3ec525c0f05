package io.klaimflow.lang.eval;

import io.klaimflow.lang.value.Instants;
import io.klaimflow.lang.value.Value;
import io.klaimflow.lang.value.Values;
import java.time.Instant;
import java.util.Comparator;
import java.util.HashMap;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;

/**
 * The order of one list's elements. Times with a zone go by their instants only where the list has nothing else, since an order that
 * compared some pairs so and others by spelling could run in a circle. Lists go element by element, and each place counts by itself.
 */
final class ListOrder implements Comparator<Value> {
    private final List<Value> items;
    private final String function;

    /** Empty unless every item is one. */
    private final IdentityHashMap<Value, Instant> instants = new IdentityHashMap<>();

    /** The orders of the inner lists' first elements, second elements and so on, as far as they have been needed. */
    private final Map<Integer, ListOrder> places = new HashMap<>();

    /** @param function names the caller in an error */
    ListOrder(List<Value> items, String function) {
        this.items = items;
        this.function = function;
        for (Value item : items) {
            Instant instant = item instanceof Value.Str text ? Instants.parse(text.value()) : null;
            if (instant == null) {
                instants.clear();
                break;
            }
            instants.put(item, instant);
        }
    }

    @Override
    public int compare(Value left, Value right) {
        if (!instants.isEmpty()) {
            return Objects.requireNonNull(instants.get(left)).compareTo(Objects.requireNonNull(instants.get(right)));
        } else if (left instanceof Value.Str one && right instanceof Value.Str other) {
            return Values.CODE_POINT_ORDER.compare(one.value(), other.value());
        } else if (left instanceof Value.Seq one && right instanceof Value.Seq other) {
            return compare(one.items(), other.items());
        }
        return Operators.compare(left, right, function);
    }

    /** A list that the other begins with comes first. */
    private int compare(List<Value> one, List<Value> other) {
        for (int i = 0; i < Math.min(one.size(), other.size()); i++) {
            int order = one.get(i) instanceof Value.Num
                    ? Operators.compare(one.get(i), other.get(i), function)
                    : place(i).compare(one.get(i), other.get(i));
            if (order != 0) {
                return order;
            }
        }
        return Integer.compare(one.size(), other.size());
    }

    private ListOrder place(int index) {
        return places.computeIfAbsent(
                index,
                unseen -> new ListOrder(
                        items.stream()
                                .filter(item -> item instanceof Value.Seq list
                                        && index < list.items().size())
                                .map(list -> ((Value.Seq) list).items().get(index))
                                .toList(),
                        function));
    }
}
