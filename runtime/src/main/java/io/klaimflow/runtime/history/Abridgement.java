package io.klaimflow.runtime.history;

import io.klaimflow.lang.value.Hashes;
import io.klaimflow.lang.value.Json;
import io.klaimflow.lang.value.Value;
import io.klaimflow.lang.value.Values;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/** Bounds the values of an event. A large object keeps its small fields, which are what people look for. */
final class Abridgement {
    /** A value up to this weight is kept whole. */
    private static final int WHOLE = 256;

    private static final int EVENT_WEIGHT = 1024;

    /** An instance is found by its first tuple's fields, so far more of those are kept. */
    private static final int START_WEIGHT = 64 * 1024;

    private final boolean isStart;
    private long left;

    private Abridgement(boolean isStart) {
        this.isStart = isStart;
        this.left = isStart ? START_WEIGHT : EVENT_WEIGHT;
    }

    static List<Value> of(List<Value> values, boolean isStart) {
        long weight = 0;
        for (int i = 0; i < values.size(); i++) {
            weight += values.get(i).weight();
        }
        return weight <= WHOLE ? values : new Abridgement(isStart).fields(values);
    }

    /** A first tuple's string. A long one ends in a hash, so that it is told from others that begin alike. */
    static String ofStart(String text) {
        return text.length() <= WHOLE ? text : Values.clip(text, WHOLE) + Hashes.hex(text, 12);
    }

    private List<Value> fields(List<Value> values) {
        List<Value> kept = new ArrayList<>();
        for (Value value : values) {
            if (left <= 0 && !(isStart && kept.size() < WHOLE)) {
                kept.add(new Value.Str("..."));
                break;
            }
            kept.add(value instanceof Value.Obj object && object.weight() > WHOLE ? object(object) : shortened(value));
        }
        return kept;
    }

    private Value object(Value.Obj object) {
        Map<String, Value> kept = new HashMap<>();
        for (Map.Entry<String, Value> field : object.fields().entrySet()) {
            if (left <= 0) {
                kept.put("...", new Value.Str("and " + (object.fields().size() - kept.size()) + " more"));
                break;
            }
            String name = Values.clip(field.getKey(), WHOLE);
            left -= name.length();
            kept.put(name, shortened(field.getValue()));
        }
        return Value.Obj.of(kept);
    }

    private Value shortened(Value value) {
        Value kept = value.weight() <= WHOLE ? value : new Value.Str(describe(value));
        left -= kept.weight() + 1;
        return kept;
    }

    private String describe(Value large) {
        if (large instanceof Value.Seq list) {
            return "[... " + list.items().size() + " items]";
        } else if (large instanceof Value.Obj object) {
            return "{... " + object.fields().size() + " fields}";
        }
        String text = large instanceof Value.Str string ? string.value() : Json.write(large);
        return isStart ? ofStart(text) : Values.clip(text, WHOLE);
    }
}
