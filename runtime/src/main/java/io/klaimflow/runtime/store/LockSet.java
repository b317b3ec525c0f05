package io.klaimflow.runtime.store;

import io.klaimflow.runtime.model.Space;
import io.klaimflow.runtime.model.UserTable;
import java.util.HashMap;
import java.util.HashSet;
import java.util.Map;
import java.util.Set;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.function.Function;

/**
 * The locks that a transaction needs. Two transactions that both find no match have no row to fight over, so whatever looks into
 * a locality has it to itself. All are taken at once and in one order, so that no two transactions can deadlock on them. Plain
 * SQL writers neither take nor wait for them.
 */
public final class LockSet {
    public enum Mode {
        SHARED,
        /** Exclusive for what has a key in the set's {@link Buckets}. */
        BUCKETS,
        EXCLUSIVE
    }

    /**
     * What a store makes of a resource.
     *
     * @param hasBuckets whether it can be locked by {@link Mode#BUCKETS}
     */
    public record Name(String name, boolean hasBuckets) {}

    /** A server has room for few locks. Past this many, a resource is locked whole. */
    private static final int MAX_LOCKS = 256;

    /** What can be locked. */
    public sealed interface Resource {}

    public record OfSpace(Space space) implements Resource {}

    /** The store finds out which table the name means, so that all names of one table have one lock. */
    public record OfTable(UserTable table) implements Resource {}

    public record OfKeys(Keys.Owner owner) implements Resource {}

    public record OfJoins(String program) implements Resource {}

    private final Map<Resource, Mode> modes = new HashMap<>();

    private final Buckets buckets;

    public LockSet() {
        this(Buckets.ALL);
    }

    public LockSet(Buckets buckets) {
        this.buckets = buckets;
    }

    /** The lock for looking into one space. */
    public static LockSet exclusive(Space space) {
        return new LockSet().add(new OfSpace(space), Mode.EXCLUSIVE);
    }

    public LockSet add(Resource resource, Mode mode) {
        modes.merge(resource, mode, LockSet::stronger);
        return this;
    }

    /** The shared and exclusive locks, in the order in which they must be taken. Whoever shares a resource shares all its buckets. */
    public SortedMap<String, Mode> resolve(Function<Resource, Name> names) {
        SortedMap<String, Mode> resources = new TreeMap<>();
        Set<String> withBuckets = new HashSet<>();
        modes.forEach((resource, mode) -> {
            Name name = names.apply(resource);
            resources.merge(
                    name.name(), mode == Mode.BUCKETS && !name.hasBuckets() ? Mode.EXCLUSIVE : mode, LockSet::stronger);
            if (name.hasBuckets() || resource instanceof OfTable) {
                // Another locality may name the same table by other columns.
                withBuckets.add(name.name());
            }
        });
        SortedMap<String, Mode> locks = new TreeMap<>();
        resources.forEach((name, mode) -> {
            if (mode == Mode.EXCLUSIVE || !withBuckets.contains(name)) {
                locks.put(name, mode);
            } else if (locks.size() > MAX_LOCKS) {
                locks.put(name, Mode.EXCLUSIVE);
            } else {
                locks.put(name, Mode.SHARED);
                (mode == Mode.SHARED ? Buckets.ALL : buckets)
                        .numbers()
                        .forEach(
                                bucket -> locks.put(name + " #" + bucket, mode == Mode.SHARED ? mode : Mode.EXCLUSIVE));
            }
        });
        return locks;
    }

    private static Mode stronger(Mode one, Mode other) {
        return one == other ? one : Mode.EXCLUSIVE;
    }
}
