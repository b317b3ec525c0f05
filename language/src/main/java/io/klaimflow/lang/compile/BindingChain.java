package io.klaimflow.lang.compile;

import io.klaimflow.lang.code.Scope;
import io.klaimflow.lang.syntax.Name;
import java.util.AbstractList;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/**
 * The bindings at one place, as the newest one and a link to those before it. Sharing the links keeps a program with
 * many names linear in size; the sorted list is made only for the steps where somebody asks for it.
 */
final class BindingChain extends AbstractList<Scope.Binding> {
    static final BindingChain NOTHING = new BindingChain(null, null, false);

    final Scope.@Nullable Binding newest;
    final @Nullable BindingChain before;

    /** False if the name was already bound, outside the {@code eval} that this is in. */
    final boolean introduces;

    private volatile @Nullable List<Scope.Binding> sorted;

    BindingChain(Scope.@Nullable Binding newest, @Nullable BindingChain before, boolean introduces) {
        this.newest = newest;
        this.before = before;
        this.introduces = introduces;
    }

    @Override
    public Scope.Binding get(int index) {
        return sorted().get(index);
    }

    @Override
    public int size() {
        return sorted().size();
    }

    private List<Scope.Binding> sorted() {
        List<Scope.Binding> known = sorted;
        if (known == null) {
            known = collect();
            sorted = known;
        }
        return known;
    }

    /** An {@code eval} begins by binding {@code self}; the hidden names from before that are its parent's. */
    private List<Scope.Binding> collect() {
        Map<String, Scope.Binding> byName = new TreeMap<>();
        for (BindingChain link = this; link != null && link.newest != null; link = link.before) {
            if (!link.newest.hidden() || !byName.containsKey(Name.SELF)) {
                byName.put(link.newest.name(), link.newest);
            }
        }
        return List.copyOf(byName.values());
    }
}
