package io.klaimflow.lang.compile;

import io.klaimflow.lang.code.Scope;
import io.klaimflow.lang.syntax.Name;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;

/** The slots of one process or proc, and which names are bound at the place that the compiler has reached. */
final class SlotTable {
    private final Map<String, Scope.Binding> slots = new HashMap<>();
    private final Set<String> bound = new HashSet<>();
    private final Set<String> mayHoldAnything = new HashSet<>();
    private BindingChain here = BindingChain.NOTHING;

    /** The names that a block which joins has bound, to no effect after it, and that nothing has bound since. */
    Set<String> lostInJoin = new HashSet<>();

    /** Whether every way to the place being compiled goes through a {@code fail}. */
    boolean hasFailed;

    SlotTable() {
        slots.put(Name.SELF, new Scope.Binding(Name.SELF, Scope.SELF_SLOT));
        mayHoldAnything.add(Name.SELF);
    }

    int slot(String name) {
        return binding(name).slot();
    }

    int frameSize() {
        return slots.size();
    }

    boolean isBound(String name) {
        return bound.contains(name);
    }

    /** Whether something before this place binds the name, if not on every path. */
    boolean isKnown(String name) {
        return slots.containsKey(name);
    }

    /** The bound names that a program can spell. */
    List<String> visible() {
        return bound.stream().filter(name -> !binding(name).hidden()).toList();
    }

    /** Whether nothing but {@code newloc} binds the name. The answer is final once the whole process is compiled. */
    boolean isOnlyFresh(String name) {
        return !mayHoldAnything.contains(name);
    }

    void bind(String name) {
        mayHoldAnything.add(name);
        keep(name);
    }

    /** Binds a name without saying anything new about what it can hold. */
    void keep(String name) {
        lostInJoin.remove(name);
        if (!isBound(name)) {
            push(name);
        }
    }

    /** Binds {@code self} or a hidden name, which an {@code eval} has anew whatever its parent has. */
    int push(String name) {
        here = new BindingChain(binding(name), here, bound.add(name));
        return slot(name);
    }

    BindingChain here() {
        return here;
    }

    /** Compiles something whose bindings, and whose {@code fail}, say nothing of what follows it. */
    void aside(Runnable compile) {
        BindingChain before = here;
        boolean hadFailed = hasFailed;
        Set<String> lost = new HashSet<>(lostInJoin);
        compile.run();
        rewind(before);
        hasFailed = hadFailed;
        lostInJoin = lost;
    }

    /** Goes back to an earlier place, and gives the names that were bound since. */
    Set<String> rewind(BindingChain earlier) {
        Set<String> since = new HashSet<>();
        while (!isAt(earlier)) {
            Scope.Binding binding = Objects.requireNonNull(here.newest);
            if (here.introduces) {
                bound.remove(binding.name());
            }
            if (!binding.hidden()) {
                since.add(binding.name());
            }
            here = Objects.requireNonNull(here.before);
        }
        return since;
    }

    @SuppressWarnings("ReferenceEquality") // A place is one link, whatever other links have the same names.
    private boolean isAt(BindingChain place) {
        return here == place;
    }

    private Scope.Binding binding(String name) {
        int free = slots.size();
        return slots.computeIfAbsent(name, unused -> new Scope.Binding(name, free));
    }
}
