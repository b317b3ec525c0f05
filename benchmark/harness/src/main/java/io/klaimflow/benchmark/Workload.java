package io.klaimflow.benchmark;

import java.util.ArrayList;
import java.util.List;
import java.util.function.Function;
import java.util.stream.Stream;

/**
 * A job, whoever does it. {@link Workloads} has them all.
 *
 * @param items how many tuples or words its rate counts
 * @param flags what the program is run with
 * @param crosses whether {@code s1} is in a database of its own
 * @param keepsOrder whether one lane must keep the tuples in their order
 * @param locks whether its lanes would have to take turns
 * @param tables gives the statements that make and fill the user's tables
 * @param rows gives those that put the input into them, once the program has set its store up
 * @param captures whether the input is the rows that a table has, as its changes
 * @param lateInputs each arrives when all before it has been worked off
 * @param taken the spaces that end empty
 * @param kept what the others end with
 * @param floor gives the statements that write the result
 */
record Workload(
        String name,
        int items,
        String program,
        List<String> flags,
        boolean crosses,
        boolean keepsOrder,
        boolean locks,
        Function<Database, List<String>> tables,
        Function<Database, List<String>> rows,
        boolean captures,
        List<Input> inputs,
        List<Input> lateInputs,
        List<String> taken,
        List<Expected> kept,
        Function<Database, List<String>> floor) {
    static Builder of(String name, int items, String program) {
        return new Builder(name, items, program);
    }

    List<Expected> results() {
        return Stream.concat(taken.stream().map(Expected::empty), kept.stream()).toList();
    }

    static final class Builder {
        private final String name;
        private final int items;
        private final String program;
        private final List<Input> inputs = new ArrayList<>();
        private final List<Input> lateInputs = new ArrayList<>();
        private final List<Expected> kept = new ArrayList<>();
        private List<String> flags = List.of();
        private boolean crosses;
        private boolean keepsOrder;
        private boolean locks;
        private Function<Database, List<String>> tables = database -> List.of();
        private Function<Database, List<String>> rows = database -> List.of();
        private boolean captures;
        private Function<Database, List<String>> floor;

        private Builder(String name, int items, String program) {
            this.name = name;
            this.items = items;
            this.program = program;
            floor = database -> {
                throw new TrialFailure(name + " has no floor");
            };
        }

        Builder from(Input input) {
            inputs.add(input);
            return this;
        }

        Builder withTable(Function<Database, List<String>> statements) {
            tables = statements;
            return this;
        }

        Builder thenFrom(Input input) {
            lateInputs.add(input);
            return this;
        }

        Builder leaving(Expected result) {
            kept.add(result);
            return this;
        }

        Builder inOrder() {
            keepsOrder = true;
            return this;
        }

        Builder locking() {
            locks = true;
            return this;
        }

        Builder flags(String... words) {
            flags = List.of(words);
            return this;
        }

        Builder crossing() {
            crosses = true;
            return this;
        }

        Builder floor(Function<Database, String> statement) {
            return floorOf(database -> List.of(statement.apply(database)));
        }

        Builder floorOf(Function<Database, List<String>> statements) {
            floor = statements;
            return this;
        }

        Builder fromRows(Function<Database, List<String>> statements) {
            rows = statements;
            return this;
        }

        Builder fromChanges() {
            captures = true;
            return this;
        }

        /** An input's space must end empty, unless it is said what is left there. */
        Workload build() {
            List<String> taken = Stream.concat(inputs.stream(), lateInputs.stream())
                    .map(Input::space)
                    .filter(space ->
                            kept.stream().noneMatch(result -> result.space().equals(space)))
                    .toList();
            return new Workload(
                    name,
                    items,
                    program,
                    flags,
                    crosses,
                    keepsOrder,
                    locks,
                    tables,
                    rows,
                    captures,
                    inputs,
                    lateInputs,
                    taken,
                    kept,
                    floor);
        }
    }
}
