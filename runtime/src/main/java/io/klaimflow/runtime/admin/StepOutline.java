package io.klaimflow.runtime.admin;

import io.klaimflow.lang.code.Compute;
import io.klaimflow.lang.code.Handler;
import io.klaimflow.lang.code.Op;
import io.klaimflow.lang.code.Program;
import io.klaimflow.lang.code.Step;
import java.util.ArrayDeque;
import java.util.BitSet;
import java.util.Deque;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.regex.MatchResult;
import java.util.regex.Pattern;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** The steps of one process or {@code proc}, with the ways to compare them to those of another text. */
record StepOutline(List<Step> steps) {
    private static final Pattern TOKEN =
            Pattern.compile("\"(?:[^\"\\\\]++|\\\\.)*+\"|/\\*.*?\\*/|[\\p{L}\\p{N}_]++|\\S");

    static StepOutline of(Program program, int entry, int last) {
        return new StepOutline(entry == Step.END ? List.of() : program.steps().subList(entry, last + 1));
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
            return List.of(verb(step), located.place().name());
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

        return kind;
    }

    Step step(int index) {
        return steps.get(index - steps.get(0).index());
    }

    int offset(Step step) {
        return step.index() - steps.get(0).index();
    }

    /** The step of the other outline that is worded like this one, if neither has a second such. */
    Optional<Step> twin(Step step, StepOutline other) {
        return sole(step, steps, other.steps, StepOutline::wording);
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

    /** Which of a test's two ways leads to the step, if only one does. */
    Optional<Integer> decides(Step test, Step step) {
        boolean isTest = test.op() instanceof Compute.Branch
                || test.op() instanceof Op.Probe
                || test.op() instanceof Op.Update
                || (test.op() instanceof Op.Await await && await.within() != null);
        List<Integer> ways = IntStream.range(0, isTest && test.index() < step.index() ? 2 : 0)
                .filter(way -> leadsForward(test.op().successors().get(way), step))
                .boxed()
                .toList();
        return ways.size() == 1 ? Optional.of(ways.get(0)) : Optional.empty();
    }

    /** Without going round a loop, which would lead from either side of a test to both. */
    private boolean leadsForward(int from, Step step) {
        BitSet reached = new BitSet();
        reached.set(Math.max(from, 0), from != Step.END);
        for (int index = reached.nextSetBit(0);
                index >= 0 && index < step.index();
                index = reached.nextSetBit(index + 1)) {
            Step passed = step(index);
            Stream.concat(
                            passed.op().successors().stream(),
                            Stream.ofNullable(passed.handler()).map(Handler::next))
                    .filter(next -> next != Step.END)
                    .forEach(reached::set);
        }
        return reached.get(step.index());
    }

    /** The steps that lead to this one with no effect in between, in the order of the text. A test that takes is the first of them. */
    List<Step> sinceLastEffect(Step step) {
        Deque<Step> found = new ArrayDeque<>();
        Set<Integer> open = new HashSet<>(Set.of(step.index()));
        for (int offset = offset(step) - 1; offset >= 0; offset--) {
            Step earlier = steps.get(offset);
            Op op = earlier.op();
            if (op.successors().stream().anyMatch(open::contains)) {
                boolean hasEffect = op instanceof Op.Out
                        || op instanceof Op.Eval
                        || op instanceof Op.Atomic
                        || (op instanceof Op.Lookup lookup && lookup.changes())
                        || op instanceof Op.Join;
                if (!hasEffect) {
                    open.add(earlier.index());
                }
                if (!hasEffect || decides(earlier, step).isPresent()) {
                    found.push(earlier);
                }
            }
        }
        return List.copyOf(found);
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
