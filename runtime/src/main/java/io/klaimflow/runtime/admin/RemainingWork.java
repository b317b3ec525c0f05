package io.klaimflow.runtime.admin;

import io.klaimflow.lang.code.Program;
import io.klaimflow.runtime.model.InstanceCount;
import io.klaimflow.runtime.model.Space;
import io.klaimflow.runtime.program.ProgramText;
import io.klaimflow.runtime.site.Sites;
import java.util.List;
import java.util.SortedMap;
import java.util.TreeMap;

/**
 * What one program has left in its stores.
 *
 * @param untaken the number of tuples in each trigger's space that has any. After a drain, nothing matches them.
 */
public record RemainingWork(List<WaiterAdmin.Spot> waiting, SortedMap<String, Long> untaken, long held, long dead) {
    public static RemainingWork read(String name, Program program, Sites sites) {
        SortedMap<String, Long> untaken = new TreeMap<>();
        ProgramText text = ProgramText.of(program);
        text.triggerHeads().stream()
                .map(text::source)
                .filter(Space::isSql)
                .distinct()
                .forEach(space -> untaken.put(
                        space.name(),
                        sites.open(sites.siteOf(space.name()), false)
                                .read(tx -> tx.spaces().count(space))));
        untaken.values().removeIf(count -> count == 0);
        return new RemainingWork(
                new WaiterAdmin(sites).spots(new InstanceFilter(name, null)),
                untaken,
                StoreAccess.count(sites, InstanceCount.Kind.HELD, name),
                StoreAccess.count(sites, InstanceCount.Kind.DEAD, name));
    }
}
