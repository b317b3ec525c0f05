package io.klaimflow.simulation;

import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.TreeMap;
import java.util.function.IntFunction;
import java.util.stream.IntStream;

/** A {@link Sample} while it is written. Its parts are sequences that each instance runs with its number in {@code id}. */
final class Draft {
    static final List<String> SPACES = List.of("a", "b", "c");

    /** A tuple {@code (str(id), "step word")} that tells what an instance did, in a form that a topic takes too. */
    record Mark(int step, String word, String locality) {
        /** As the operand of an action. */
        @Override
        public String toString() {
            return "(str(id), \"%d %s\")@%s".formatted(step, word, locality);
        }

        /** Puts the mark that has the value of an expression after its word. */
        String outWith(String expression) {
            return "out(str(id), \"%d %s \" + str(%s))@%s".formatted(step, word, expression, locality);
        }

        Mark with(Object value) {
            return new Mark(step, word + " " + value, locality);
        }

        String of(int id) {
            return Receipts.of(locality, "[\"%d\",\"%d %s\"]".formatted(id, step, word));
        }
    }

    final Random random;
    final int instances;
    final List<String> declarations = new ArrayList<>();
    final Receipts receipts = new Receipts();
    private int step;

    Draft(Random random, int instances) {
        this.random = random;
        this.instances = instances;
    }

    int nextStep() {
        return ++step;
    }

    String space() {
        return SPACES.get(random.nextInt(SPACES.size()));
    }

    String receipt(String locality) {
        return receipt(locality, 1);
    }

    /** An {@code out} that each instance must do that many times. */
    String receipt(String locality, int times) {
        step++;
        for (int i = 0; i < times * instances; i++) {
            owed(locality, "[\"" + i % instances + "\"," + step + "]");
        }
        return "out(str(id), " + step + ")@" + locality;
    }

    String owed(String locality, String tuple) {
        receipts.owe(Receipts.of(locality, tuple));
        return locality;
    }

    Mark mark(String word, String locality) {
        return new Mark(nextStep(), word, locality);
    }

    /** Each instance leaves these. */
    void owe(Mark... marks) {
        List.of(marks).forEach(mark -> oweBy(id -> mark));
    }

    void oweBy(IntFunction<Mark> markOfInstance) {
        IntStream.range(0, instances)
                .forEach(id -> receipts.owe(markOfInstance.apply(id).of(id)));
    }

    /** Each instance leaves the marks of one of these endings. */
    void oweOneOf(Map<String, List<Mark>> endings) {
        IntStream.range(0, instances).forEach(id -> {
            Map<String, List<String>> own = new TreeMap<>();
            endings.forEach((name, marks) ->
                    own.put(name, marks.stream().map(mark -> mark.of(id)).toList()));
            receipts.oweOneOf(own);
        });
    }

    /** A span for each instance. Faults cost less time than the longer ones, and more than the shorter. */
    String span() {
        int most = random.nextBoolean() ? 40 : 4000;
        return "(%d + id * %d) %% %d".formatted(random.nextInt(most), random.nextInt(most), most);
    }

    /** A pause that ends by itself: where the instance is, or in a space's database. */
    String pause() {
        return random.nextBoolean()
                ? "sleep(%s)".formatted(span())
                : "{ if in(\"never\", id)@%s within 1 + %s then out(\"wrong\")@a }".formatted(space(), span());
    }

    /** One that only a cancellation ends. */
    String endlessPause() {
        return "in(\"never\", id)@" + space();
    }

    /** Has another instance put the mark after a while. */
    String later(Mark mark) {
        return "eval(sleep(%s). out%s)@%s".formatted(span(), mark, space());
    }
}
