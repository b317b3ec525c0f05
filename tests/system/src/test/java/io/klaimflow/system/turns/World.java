package io.klaimflow.system.turns;

import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;

/**
 * The first rule of order, followed to the letter: one tuple is taken, its instance runs with all that it starts, and only then
 * is the next taken. Nothing here shares code with the product. No instance that pauses ever goes on.
 */
final class World {
    /** An error of the instance. */
    static final class Wrong extends RuntimeException {
        private static final long serialVersionUID = 1L;

        Wrong() {
            super(null, null, false, false);
        }
    }

    /** The instance waits for a tuple that never comes. */
    static final class Pause extends RuntimeException {
        private static final long serialVersionUID = 1L;

        Pause() {
            super(null, null, false, false);
        }
    }

    /** The instance waits for a child that never ends, and is not counted itself. */
    private static final class Stuck extends RuntimeException {
        private static final long serialVersionUID = 1L;

        Stuck() {
            super(null, null, false, false);
        }
    }

    /** The tables refuse a row with this value. */
    static final long REFUSED = 13;

    static final List<String> TABLES = List.of("t", "q");

    /** By locality. A table's rows are in the order of their keys. */
    final Map<String, List<List<Long>>> tuples = new TreeMap<>();

    int dead;
    int waiting;
    int held;

    private final Set<Long> busyKeys = new HashSet<>();
    private final List<Runnable> evaluated = new ArrayList<>();

    /** How many {@code try} blocks the running instance is inside. */
    private int attempts;

    static long remainder(long dividend, long divisor) {
        if (divisor == 0) {
            throw new Wrong();
        }
        return dividend % divisor;
    }

    List<List<Long>> of(String locality) {
        return tuples.computeIfAbsent(locality, unused -> new ArrayList<>());
    }

    void out(String locality, List<Long> tuple) {
        if (TABLES.contains(locality)) {
            if (tuple.get(1) == REFUSED) {
                throw new Wrong();
            }
            of(locality).removeIf(row -> row.get(0).equals(tuple.get(0)));
            of(locality).add(tuple);
            of(locality).sort(Comparator.comparing(row -> row.get(0)));
        } else {
            of(locality).add(tuple);
        }
    }

    /** Says whether there was such a row. */
    boolean update(String table, List<Long> row) {
        boolean exists = asItIsNow(table, row).isPresent();
        if (exists) {
            out(table, row);
        }
        return exists;
    }

    /** A table's row is known by its key. A space's tuple is that very one, and no other that equals it. */
    @SuppressWarnings("ReferenceEquality")
    Optional<List<Long>> asItIsNow(String locality, List<Long> earlier) {
        return of(locality).stream()
                .filter(tuple -> TABLES.contains(locality) ? tuple.get(0).equals(earlier.get(0)) : tuple == earlier)
                .findFirst();
    }

    /** Says whether the body ended without an error. */
    boolean attempt(Runnable body) {
        attempts++;
        try {
            body.run();
            return true;
        } catch (Wrong wrong) {
            return false;
        } finally {
            attempts--;
        }
    }

    /** Inside a {@code try}, where no child may pause, the first error ends the block, and the later children never begin. */
    void child(Runnable process) {
        if (attempts > 0) {
            process.run();
        } else {
            instance(process);
        }
    }

    /** Goes on only if every {@link #child} that the block starts has ended. */
    void join(Runnable block) {
        int stuck = dead + waiting;
        block.run();
        if (dead + waiting > stuck) {
            throw new Stuck();
        }
    }

    void atomically(Runnable block) {
        Map<String, List<List<Long>>> before = new TreeMap<>();
        tuples.forEach((locality, some) -> before.put(locality, new ArrayList<>(some)));
        try {
            block.run();
        } catch (Wrong wrong) {
            tuples.clear();
            tuples.putAll(before);
            throw wrong;
        }
    }

    /** Runs one instance until it ends, pauses or dies. */
    void instance(Runnable process) {
        try {
            process.run();
        } catch (Wrong wrong) {
            dead++;
        } catch (Pause pause) {
            waiting++;
        } catch (Stuck stuck) {
            // Its child has been counted.
        }
    }

    void eval(Runnable process) {
        evaluated.add(process);
    }

    void drain(RandomProgram program) {
        for (List<Long> tuple = next(program); tuple != null; tuple = next(program)) {
            if (busyKeys.contains(tuple.get(1))) {
                held++;
                continue;
            }
            int stuck = dead + waiting;
            Code trigger = program.triggerFor(tuple);
            Map<String, Long> bindings = new HashMap<>(Map.of("k", tuple.get(1), "v", tuple.get(2), "w", 0L));
            instance(() -> trigger.run(this, bindings));
            if (program.keyed && dead + waiting > stuck) {
                busyKeys.add(tuple.get(1));
            }
            evaluated.forEach(this::instance);
            evaluated.clear();
        }
    }

    private List<Long> next(RandomProgram program) {
        List<Long> oldest = of("source").stream()
                .filter(tuple -> program.triggerFor(tuple) != null)
                .findFirst()
                .orElse(null);
        of("source").remove(oldest);
        return oldest;
    }
}
