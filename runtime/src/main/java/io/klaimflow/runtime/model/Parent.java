package io.klaimflow.runtime.model;

import io.klaimflow.lang.value.Value;
import java.util.List;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * The row that counts an instance, and must hear of its end: that of a key, or a join. A join is a block that waits for its
 * children, or stands for a fork in another database than the forking instance's parent.
 *
 * @param locality with {@code key}, the key that the instance runs under; empty if there is none
 * @param key as {@code Keys#spell} gives it
 * @param id of the join, or of the instance that got the key
 * @param store the id of the join's store, or null for the key's own row
 */
public record Parent(
        String locality, String key, long id, @Nullable String store, Nesting nesting) {
    public static Parent ofKey(String locality, String key, long holder) {
        return new Parent(locality, key, holder, null, Nesting.NONE);
    }

    /** The parent of the children of an instance that has the given one. */
    public static Parent ofJoin(@Nullable Parent outer, long id, String store, Nesting nesting) {
        return new Parent(outer == null ? "" : outer.locality, outer == null ? "" : outer.key, id, store, nesting);
    }

    public boolean hasKey() {
        return !locality.isEmpty();
    }

    public Parent with(Nesting newNesting) {
        return new Parent(locality, key, id, store, newNesting);
    }

    public static Parent of(Value value) {
        Row row = Objects.requireNonNull(Row.in(value));
        return new Parent(
                row.text(0),
                row.text(1),
                row.number(2),
                row.get(3) instanceof Value.Str store ? store.value() : null,
                row.parts().size() > 4 ? Nesting.of(row.get(4)) : Nesting.NONE);
    }

    public Value toValue() {
        List<Value> parts = List.of(
                new Value.Str(locality),
                new Value.Str(key),
                Value.Num.of(id),
                store == null ? Value.NULL : new Value.Str(store));
        return Value.Seq.of(nesting.depth() == 0 ? parts : Row.concat(parts, List.of(nesting.toValue())));
    }
}
