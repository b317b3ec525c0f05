package io.klaimflow.runtime.admin;

import io.klaimflow.lang.code.Op;
import io.klaimflow.lang.code.Place;
import io.klaimflow.lang.code.Program;
import io.klaimflow.lang.code.Step;
import java.util.ArrayDeque;
import java.util.BitSet;
import java.util.Deque;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.regex.MatchResult;
import java.util.regex.Pattern;

/** The steps of one process or {@code proc}, with the ways to compare them to those of another text. */
record Outline(List<Step> steps) {
    private static final Pattern TOKEN =
            Pattern.compile("\"(?:[^\"\\\\]++|\\\\.)*+\"|/\\*.*?\\*/|[\\p{L}\\p{N}_]++|\\S");

    static Outline of(Program program, int entry, int last) {
        return new Outline(entry == Step.END ? List.of() : program.steps().subList(entry, last + 1));
    }

    /** The action as written, without its layout and comments. */
    static List<String> wording(Step step) {
        return TOKEN.matcher(step.source())
                .results()
                .map(MatchResult::group)
                .filter(token -> !token.startsWith("/*"))
                .toList();
    }

    /** What is left of an action when its expressions are edited: {@code out} at {@code s1}, or {@code let} of {@code x}. */
    static List<String> role(Step step) {
        List<String> words = wording(step);
        if (step.op() instanceof Op.Located located) {
            String place = located.place() instanceof Place.Variable variable
                    ? variable.name()
                    : ((Place.Named) located.place()).locality();
            return List.of(verb(step), place);
        }
        boolean binds = Set.of("let", "each", "for", "newloc").contains(words.get(0)) && words.size() > 2;
        return binds ? List.of(verb(step), words.get(2)) : List.of(verb(step));
    }

    /** The kind of action, whatever it acts on. */
    static String verb(Step step) {
        String kind = step.op().getClass().getSimpleName();
        if (step.op() instanceof Op.Lookup lookup) {
            return kind + (lookup.takes() ? " in" : " read");
        }
        if (step.op() instanceof Op.Call call) {
            return kind + " " + call.name();
        }
        if (step.op() instanceof Op.Compute) {
            String word = wording(step).get(0);
            return Set.of("let", "for", "newloc", "try").contains(word) ? word : "if";
        }
        return kind;
    }

    Step step(int index) {
        return steps.get(index - steps.get(0).index());
    }

    int offset(Step step) {
        return step.index() - steps.get(0).index();
    }

    /** The step of the other outline that is worded like this one, if neither has a second such. */
    Optional<Step> twin(Step step, Outline other) {
        return sole(step, steps, other.steps, Outline::wording);
    }

    /** The candidate that has the item's trait, if no other candidate and none of the item's peers has it. */
    static <T> Optional<T> sole(T item, List<T> peers, List<T> candidates, Function<T, ?> trait) {
        Object wanted = trait.apply(item);
        Predicate<T> alike = other -> trait.apply(other).equals(wanted);
        List<T> found = candidates.stream().filter(alike).toList();
        return found.size() == 1 && peers.stream().filter(alike).count() == 1
                ? Optional.of(found.get(0))
                : Optional.empty();
    }

    /** The indexes of the steps that can come after this one. */
    BitSet after(Step step) {
        BitSet seen = new BitSet();
        Deque<Integer> open = new ArrayDeque<>(step.op().successors());
        while (!open.isEmpty()) {
            int index = open.pop();
            if (index != Step.END && !seen.get(index)) {
                seen.set(index);
                open.addAll(step(index).op().successors());
            }
        }
        return seen;
    }
}
