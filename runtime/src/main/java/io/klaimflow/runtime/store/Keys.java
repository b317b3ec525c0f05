package io.klaimflow.runtime.store;

import io.klaimflow.lang.value.Hashes;
import io.klaimflow.lang.value.Value;
import io.klaimflow.runtime.event.HistoryRef;
import io.klaimflow.runtime.model.Page;
import io.klaimflow.runtime.model.Parent;
import io.klaimflow.runtime.model.Seek;
import java.util.Collection;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** The keys of {@code by} that are in use, and the tuples that are held until theirs is free. */
public interface Keys {
    /** What keys belong to. */
    record Owner(String program, String locality) {}

    /**
     * A key with neither instances nor held tuples has no row.
     *
     * @param text the oldest text by which one of its tuples got the key, and {@code position} that trigger's
     * @param holder the id of the instance that got it last
     * @param running how many instances and joins have it as their {@link Parent}; at 0 it is free
     */
    record Key(String key, String text, int position, long holder, long running, long held) {}

    record Row(long id, Key key) {}

    /** @param id orders the tuples of one key; it is given when the tuple is added */
    record Held(
            long id,
            String key,
            List<Value> tuple,
            @Nullable HistoryRef history) {}

    /** A key's value in at most 64 characters. Short ones stay as they are, so that keys that come in order stay close in an index. */
    static String spell(String json) {
        return json.length() <= 64 ? json : Hashes.hex(json, 40);
    }

    /** Those of the keys that have a row. */
    List<Row> find(Owner owner, Collection<String> keys);

    /** The free keys of this text that have held tuples, and are in those buckets. */
    List<Row> due(Owner owner, String text, Buckets buckets, int limit);

    /** The free keys of all other texts that have held tuples. */
    List<Row> dueOfOtherTexts(Owner owner, String text, int limit);

    /** Removes the rows, and then adds the keys. */
    void replace(Owner owner, List<Long> rows, List<Key> keys);

    /** Adds the tuples, with ids in this order. */
    void hold(Owner owner, List<Held> tuples);

    /** Like {@link Spaces#find}, for the oldest held tuples of each key. */
    List<Page<Held>> held(Owner owner, List<Seek<String>> seeks, long maxBytes);

    void removeHeld(List<Long> ids);

    /** @param isTaken whether an instance has the key */
    record Busy(long id, String locality, String key, long held, boolean isTaken) {}

    /** The program's keys that have held tuples, by id. */
    List<Busy> withHeld(String program, long afterId, int limit);

    /** Frees all of the program's keys whatever instances hold them, and gives their number. */
    long freeAll(String program);
}
