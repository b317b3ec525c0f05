package io.klaimflow.benchmark;

import java.util.List;
import java.util.function.IntFunction;
import java.util.stream.IntStream;

/** All that a space must hold after a run, as JSON without spaces. */
record Expected(String space, int count, boolean ordered, IntFunction<String> tuple) {
    static Expected empty(String space) {
        return new Expected(space, 0, true, i -> "");
    }

    void check(List<String> found) {
        if (found.size() != count) {
            throw new Failure(space + " holds " + found.size() + " tuples, not " + count);
        }
        List<String> wanted =
                arranged(IntStream.rangeClosed(1, count).mapToObj(tuple).toList());
        List<String> actual = arranged(found);
        for (int i = 0; i < count; i++) {
            if (!actual.get(i).equals(wanted.get(i))) {
                throw new Failure(space + " holds " + actual.get(i) + " in place of " + wanted.get(i));
            }
        }
    }

    private List<String> arranged(List<String> tuples) {
        return ordered ? tuples : tuples.stream().sorted().toList();
    }
}
