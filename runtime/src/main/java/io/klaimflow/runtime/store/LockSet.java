package io.klaimflow.runtime.store;

import io.klaimflow.runtime.model.Space;
import io.klaimflow.runtime.model.UserTable;
import java.util.HashMap;
import java.util.Map;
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
        EXCLUSIVE
    }

    /** What can be locked. */
    public sealed interface Resource {}

    public record OfSpace(Space space) implements Resource {}

    /** The store finds out which table the name means, so that all names of one table have one lock. */
    public record OfTable(UserTable table) implements Resource {}

    public record OfKeys(Keys.Owner owner) implements Resource {}

    public record OfJoins(String program) implements Resource {}

    private final Map<Resource, Mode> modes = new HashMap<>();

    /** The lock for looking into one space. */
    public static LockSet exclusive(Space space) {
        return new LockSet().add(new OfSpace(space), Mode.EXCLUSIVE);
    }

    public LockSet add(Resource resource, Mode mode) {
        modes.merge(resource, mode, LockSet::stronger);
        return this;
    }

    /** The locks in the order in which they must be taken, under the names that a store gives their resources. */
    public SortedMap<String, Mode> resolve(Function<Resource, String> names) {
        SortedMap<String, Mode> resolved = new TreeMap<>();
        modes.forEach((resource, mode) -> resolved.merge(names.apply(resource), mode, LockSet::stronger));
        return resolved;
    }

    private static Mode stronger(Mode one, Mode other) {
        return one == Mode.EXCLUSIVE ? one : other;
    }
}
