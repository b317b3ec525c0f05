package io.klaimflow.benchmark;

import java.util.BitSet;
import java.util.List;
import java.util.function.IntFunction;
import java.util.function.Supplier;
import java.util.function.ToIntFunction;
import java.util.stream.IntStream;

/**
 * All that a space must hold after a run, as JSON without spaces. Its tuples have numbers, so that checking millions takes a bit for each.
 * @param space or a table of the user's, with a column {@code id}
 * @param columns of that table, as SQL; empty for a space
 *
 * @param numbers gives those of the tuples that must be there
 */
record Expected(
        String space,
        String columns,
        Supplier<IntStream> numbers,
        boolean ordered,
        IntFunction<String> tuple,
        ToIntFunction<String> numberOf) {
    private static final int MAX_DIGITS = 9;

    /** Tuples 1 to {@code count} in any order. The first digits in each are its number. */
    static Expected of(String space, int count, IntFunction<String> tuple) {
        return of(space, () -> IntStream.rangeClosed(1, count), tuple);
    }

    static Expected of(String space, Supplier<IntStream> numbers, IntFunction<String> tuple) {
        return new Expected(space, "", numbers, false, tuple, Expected::firstNumber);
    }

    static Expected only(String space, String tuple) {
        return new Expected(space, "", () -> IntStream.of(0), false, number -> tuple, found -> 0);
    }

    static Expected empty(String space) {
        return of(space, 0, number -> "");
    }

    Expected inOrder() {
        return new Expected(space, columns, numbers, true, tuple, numberOf);
    }

    Expected inTable(String selected) {
        return new Expected(space, selected, numbers, ordered, tuple, numberOf);
    }

    static int firstNumber(String text) {
        int at = 0;
        while (at < text.length() && !Character.isDigit(text.charAt(at))) {
            at++;
        }
        int number = 0;
        for (int end = Math.min(text.length(), at + MAX_DIGITS); at < end && Character.isDigit(text.charAt(at)); at++) {
            number = number * 10 + Character.digit(text.charAt(at), 10);
        }
        return number;
    }

    Check check() {
        return new Check();
    }

    void check(List<String> found) {
        Check check = check();
        found.forEach(check::next);
        check.end();
    }

    /** Is given a space's tuples, oldest first, and throws a {@link TrialFailure} at the first thing that is wrong. */
    final class Check {
        private final BitSet missing = numbers.get().collect(BitSet::new, BitSet::set, BitSet::or);
        private int last;

        void next(String found) {
            int number = numberOf.applyAsInt(found);
            if (!missing.get(number) || !found.equals(tuple.apply(number))) {
                throw new TrialFailure(space + " holds " + found + ", which is wrong or repeated");
            }
            if (ordered && number < last) {
                throw new TrialFailure(space + " holds " + found + " after " + tuple.apply(last));
            }
            missing.clear(number);
            last = number;
        }

        void end() {
            if (!missing.isEmpty()) {
                throw new TrialFailure(space + " lacks " + missing.cardinality() + " of its tuples, first "
                        + tuple.apply(missing.nextSetBit(0)));
            }
        }
    }
}
