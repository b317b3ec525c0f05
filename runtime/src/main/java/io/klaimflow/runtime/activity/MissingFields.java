package io.klaimflow.runtime.activity;

import io.klaimflow.lang.code.FieldSelector;
import io.klaimflow.lang.code.Program;
import io.klaimflow.lang.code.SourceLine;
import io.klaimflow.lang.syntax.Report;
import io.klaimflow.lang.syntax.Spelling;
import io.klaimflow.lang.value.Value;
import io.klaimflow.lang.value.Values;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.concurrent.ConcurrentHashMap;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Finds the fields that a program asks for and that no object has had. Such a field is just {@code null}, so a misspelt one would
 * else go unnoticed. It is safe for many threads.
 */
public final class MissingFields {
    private static final int MAX_SELECTORS = 100_000;

    /** Comparing names costs, so only the first objects that lack a field are searched, and only so many of their names. */
    private static final int SEARCHED_OBJECTS = 32;

    private static final int SEARCHED_NAMES = 1000;
    private static final int SHOWN_NAMES = 5;
    private static final int SHOWN_CHARS = 100;
    private static final List<String> ERROR_FIELDS = List.of("message", "line", "kind");

    /** A caught error has these only where they apply. */
    private static final Set<String> OPTIONAL_ERROR_FIELDS = Set.of("tuple", "status", "body", "in_doubt");

    /** @param hint the nearest name that was there, or else some of those */
    public record Finding(SourceLine line, String name, String hint) {
        /** Without the line. */
        public String describe() {
            return "no object had the field " + Report.quote(name) + "; " + hint;
        }
    }

    private final Map<FieldSelector, Sightings> bySelector = new ConcurrentHashMap<>();

    /** See {@link EvaluationContext#selected}. */
    public void note(FieldSelector selector, Value.Obj object, boolean found) {
        Sightings seen = bySelector.get(selector);
        if (seen == null) {
            if (bySelector.size() >= MAX_SELECTORS) {
                return;
            }
            seen = bySelector.computeIfAbsent(selector, unused -> new Sightings());
        }
        if (seen.found) {
            return;
        }
        if (found) {
            seen.found = true;
        } else if (seen.searched < SEARCHED_OBJECTS && !isAbsentByDesign(selector.name(), object)) {
            seen.search(selector.name(), object);
        }
    }

    private static boolean isAbsentByDesign(String name, Value.Obj object) {
        return OPTIONAL_ERROR_FIELDS.contains(name) && object.fields().keySet().containsAll(ERROR_FIELDS);
    }

    /** In the order of the text. Those of the program's earlier texts are left out, as their lines would mislead. */
    public List<Finding> in(Program program) {
        // A text may have been compiled more than once, so several selectors can stand for one place.
        Map<Integer, Finding> byPosition = new TreeMap<>();
        Set<Integer> found = new HashSet<>();
        bySelector.forEach((selector, seen) -> {
            if (selector.isIn(program) && seen.found) {
                found.add(selector.position());
            } else if (selector.isIn(program) && seen.searched > 0) {
                byPosition.put(selector.position(), new Finding(selector.line(), selector.name(), seen.hint()));
            }
        });
        byPosition.keySet().removeAll(found);
        return byPosition.values().stream().distinct().toList();
    }

    private static final class Sightings {
        volatile boolean found;
        volatile int searched;
        private @Nullable String nearest;

        /** One more than are shown, to tell whether there were others. */
        private List<String> some = List.of();

        @SuppressWarnings("NonAtomicVolatileUpdate") // It is written only under the lock.
        synchronized void search(String wanted, Value.Obj object) {
            List<String> names = object.fields().keySet().stream()
                    .limit(SEARCHED_NAMES)
                    .map(name -> Values.clip(name, SHOWN_CHARS))
                    .toList();
            nearest = Spelling.nearest(
                            wanted,
                            Stream.concat(Stream.ofNullable(nearest), names.stream())
                                    .toList())
                    .orElse(null);
            some = Stream.concat(some.stream(), names.stream())
                    .distinct()
                    .sorted()
                    .limit(SHOWN_NAMES + 1)
                    .toList();
            searched++;
        }

        synchronized String hint() {
            if (nearest != null) {
                return "did you mean " + Report.quote(nearest) + "?";
            }
            return some.isEmpty()
                    ? "they were empty"
                    : some.stream()
                            .limit(SHOWN_NAMES)
                            .map(Report::quote)
                            .collect(Collectors.joining(
                                    ", ", "they had ", some.size() > SHOWN_NAMES ? " and more" : ""));
        }
    }
}
