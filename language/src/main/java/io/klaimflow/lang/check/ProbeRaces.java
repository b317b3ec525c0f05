package io.klaimflow.lang.check;

import io.klaimflow.lang.code.Locality;
import io.klaimflow.lang.syntax.Action;
import io.klaimflow.lang.syntax.Ending;
import io.klaimflow.lang.syntax.Name;
import io.klaimflow.lang.syntax.Sequence;
import java.util.HashMap;
import java.util.Map;
import java.util.function.BiConsumer;
import org.jspecify.annotations.Nullable;

/** Finds each probe outside {@code atomic} that an {@code out} to the same place can follow. */
final class ProbeRaces {
    /** The first {@code out} to each place in a stretch of a process, and the same for what follows that stretch. */
    private record Writes(
            Map<String, Action.Out> byPlace, @Nullable Writes later) {
        Action.@Nullable Out firstTo(String place) {
            Action.Out write = byPlace.get(place);
            return write != null || later == null ? write : later.firstTo(place);
        }
    }

    private final Declarations declarations;
    private final BiConsumer<Action.Lookup, Action.Out> found;

    ProbeRaces(Declarations declarations, BiConsumer<Action.Lookup, Action.Out> found) {
        this.declarations = declarations;
        this.found = found;
    }

    void search(Sequence process) {
        writes(process, null, false);
    }

    /** Walks backwards, so that at each probe the writes that can follow it are known. */
    private Map<String, Action.Out> writes(Sequence sequence, @Nullable Writes later, boolean atomic) {
        Writes ahead = new Writes(new HashMap<>(), later);
        if (sequence.ending() instanceof Ending.If choice) {
            ahead.byPlace().putAll(writes(choice.otherwise(), later, atomic));
            for (int i = choice.arms().size() - 1; i >= 0; i--) {
                Ending.Arm arm = choice.arms().get(i);
                ahead.byPlace().putAll(writes(arm.then(), later, atomic));
                if (!atomic && arm.test() instanceof Ending.Match match && match.within() == null) {
                    check(match.lookup(), ahead);
                }
            }
        } else {
            sequence.ending().branches().forEach(branch -> ahead.byPlace().putAll(writes(branch, later, atomic)));
        }
        for (int i = sequence.actions().size() - 1; i >= 0; i--) {
            addWrites(sequence.actions().get(i), ahead, atomic);
        }
        return ahead.byPlace();
    }

    private void addWrites(Action action, Writes ahead, boolean atomic) {
        if (action instanceof Action.Out out) {
            ahead.byPlace().put(out.place().text(), out);
        } else if (action instanceof Action.Eval eval) {
            Map<String, Action.Out> started = writes(eval.body(), null, false);
            started.remove(Name.SELF);
            ahead.byPlace().putAll(started);
        }
        for (int i = action.blocks().size() - 1; i >= 0; i--) {
            ahead.byPlace().putAll(writes(action.blocks().get(i), ahead, atomic || action instanceof Action.Atomic));
        }
    }

    private void check(Action.Lookup probe, Writes ahead) {
        Action.Out write = ahead.firstTo(probe.place().text());
        // A service's reply belongs to the one instance that called it.
        if (write != null && !(declarations.kindOf(probe.place()) instanceof Locality.Service)) {
            found.accept(probe, write);
        }
    }
}
