package io.klaimflow.simulation;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeSet;
import java.util.stream.Collectors;

/** All that a {@link Sample} must leave in its spaces, its service and its topic. A receipt is a tuple and where it is. */
final class Receipts {
    /** @param endings by name, the receipts of each way in which the race may end. It must end in exactly one. */
    private record Race(Map<String, List<String>> endings) {}

    private final List<String> certain = new ArrayList<>();
    private final List<Race> races = new ArrayList<>();

    static String of(String locality, String json) {
        return json + "@" + locality;
    }

    void owe(String receipt) {
        certain.add(receipt);
    }

    /** No other receipt may equal one of these. */
    void oweOneOf(Map<String, List<String>> endings) {
        races.add(new Race(endings));
    }

    /** Gives the names of the endings that came about. */
    Set<String> assertAre(List<String> found) {
        List<String> rest = new ArrayList<>(found);
        Set<String> seen = new TreeSet<>();
        for (Race race : races) {
            Set<String> possible =
                    race.endings.values().stream().flatMap(List::stream).collect(Collectors.toSet());
            List<String> left = sorted(rest.stream().filter(possible::contains).toList());
            rest.removeAll(possible);
            seen.add(race.endings.keySet().stream()
                    .filter(name -> sorted(race.endings.get(name)).equals(left))
                    .findFirst()
                    .orElseThrow(() ->
                            new AssertionError("a race has left " + left + ", which is none of " + race.endings)));
        }
        assertThat(rest).containsExactlyInAnyOrderElementsOf(certain);
        return seen;
    }

    private static List<String> sorted(List<String> receipts) {
        return receipts.stream().sorted().toList();
    }
}
