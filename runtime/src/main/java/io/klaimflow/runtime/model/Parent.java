package io.klaimflow.runtime.model;

import io.klaimflow.lang.value.Value;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * The row that counts an instance among those that hold a key, and must hear of its end. That is the key's own row, unless the
 * instance comes from a fork in another database: such a fork is counted by a {@code Keys.Join} there.
 *
 * @param key as {@code Keys#spell} gives it
 * @param id of the join, or of the instance that got the key
 * @param store the id of the join's store, or null for the key's own row
 */
public record Parent(
        String locality, String key, long id, @Nullable String store) {
    public static Parent of(Value value) {
        List<Value> parts = ((Value.Seq) value).items();
        return new Parent(
                ((Value.Str) parts.get(0)).value(),
                ((Value.Str) parts.get(1)).value(),
                ((Value.Num) parts.get(2)).value().longValueExact(),
                parts.get(3) instanceof Value.Str store ? store.value() : null);
    }

    public Value toValue() {
        return Value.Seq.of(List.of(
                new Value.Str(locality),
                new Value.Str(key),
                Value.Num.of(id),
                store == null ? Value.NULL : new Value.Str(store)));
    }
}
