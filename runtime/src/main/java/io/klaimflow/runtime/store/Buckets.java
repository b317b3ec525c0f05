package io.klaimflow.runtime.store;

import io.klaimflow.lang.value.Json;
import io.klaimflow.lang.value.Value;
import java.util.stream.IntStream;

/**
 * Some of the buckets that keys fall into. A lane has the keys of its buckets to itself, and locks only those.
 *
 * @param mask has a bit for each
 */
public record Buckets(int mask) {
    public static final int COUNT = 16;
    public static final Buckets ALL = new Buckets((1 << COUNT) - 1);

    public static final Buckets NONE = new Buckets(0);

    public static Buckets ofLane(int lane, int lanes) {
        return new Buckets(IntStream.range(0, COUNT)
                .filter(bucket -> bucket % lanes == lane)
                .map(bucket -> 1 << bucket)
                .sum());
    }

    /**
     * The bucket of a key as {@link Keys#spell} gives it, which is the same in every process. Keys that a table may take for one
     * value share it, such as 7 and "07", or a UUID in either case.
     */
    public static int of(String key) {
        int hash = 0;
        for (int at = 0; at < key.length(); at++) {
            char next = Character.toLowerCase(key.charAt(at));
            hash = Character.isLetterOrDigit(next) ? 31 * hash + next - '0' : hash;
        }
        return (int) ((hash * 0x9E3779B97F4A7C15L) >>> (Long.SIZE - Integer.numberOfTrailingZeros(COUNT)));
    }

    public boolean holds(Value key) {
        return equals(ALL) || has(of(Keys.spell(Json.write(key))));
    }

    IntStream numbers() {
        return IntStream.range(0, COUNT).filter(this::has);
    }

    private boolean has(int bucket) {
        return (mask & (1 << bucket)) != 0;
    }
}
