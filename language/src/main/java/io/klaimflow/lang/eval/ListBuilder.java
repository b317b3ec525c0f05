package io.klaimflow.lang.eval;

import io.klaimflow.lang.value.Limits;
import io.klaimflow.lang.value.Value;
import java.util.ArrayList;
import java.util.List;

/** Collects a list, and refuses it as soon as it is too large, before the rest of it is made. */
public final class ListBuilder {
    private final List<Value> items = new ArrayList<>();
    private long weight = 1;
    private long parts;

    public void add(Value item) {
        weight += item.weight() + 1;
        Limits.checkSize(weight);
        parts += item.parts();
        Limits.checkParts(parts);
        items.add(item);
    }

    public Value.Seq build() {
        return Value.Seq.of(items);
    }
}
