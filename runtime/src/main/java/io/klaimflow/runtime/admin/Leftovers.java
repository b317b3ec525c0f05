package io.klaimflow.runtime.admin;

import io.klaimflow.lang.code.Program;
import io.klaimflow.runtime.Sites;
import io.klaimflow.runtime.program.Text;
import io.klaimflow.runtime.store.Space;
import io.klaimflow.runtime.store.Tally;
import io.klaimflow.runtime.store.Transaction;
import java.util.List;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.function.Function;

/**
 * What one program has left in its stores.
 *
 * @param untaken the number of tuples in each trigger's space that has any. After a drain, nothing matches them.
 */
public record Leftovers(List<Waiting.Spot> waiting, SortedMap<String, Long> untaken, long held, long dead) {
    public static Leftovers read(String name, Program program, Sites sites) {
        SortedMap<String, Long> untaken = new TreeMap<>();
        Text text = Text.of(program);
        text.triggerHeads().stream()
                .map(text::source)
                .filter(Space::isSql)
                .distinct()
                .forEach(space -> untaken.put(
                        space.name(),
                        sites.open(sites.siteOf(space.name()), false)
                                .read(tx -> tx.spaces().count(space))));
        untaken.values().removeIf(count -> count == 0);
        return new Leftovers(
                new Waiting(sites).spots(new Filter(name, null)),
                untaken,
                count(name, sites, tx -> tx.keys().heldTally()),
                count(name, sites, tx -> tx.dead().tally()));
    }

    private static long count(String name, Sites sites, Function<Transaction, List<Tally>> tallies) {
        return Stores.existing(sites).values().stream()
                .flatMap(store -> store.read(tallies).stream())
                .filter(tally -> tally.program().equals(name))
                .mapToLong(Tally::count)
                .sum();
    }
}
