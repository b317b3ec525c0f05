package io.klaimflow.system.turns;

import java.util.Map;
import java.util.function.BiConsumer;
import java.util.function.ToLongFunction;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** A piece of a program: how it is written, and what it does. */
record Code(String text, BiConsumer<World, Map<String, Long>> meaning) {
    /** An expression whose value is a whole number. */
    record Formula(String text, ToLongFunction<Map<String, Long>> meaning) {
        static final Formula K = of("k");
        static final Formula V = of("v");
        static final Formula W = of("w");

        static Formula of(long value) {
            return new Formula(Long.toString(value), bindings -> value);
        }

        static Formula of(String name) {
            return new Formula(name, bindings -> bindings.get(name));
        }

        long in(Map<String, Long> bindings) {
            return meaning.applyAsLong(bindings);
        }

        Formula modulo(long divisor) {
            return new Formula("(" + text + " % " + divisor + ")", bindings -> in(bindings) % divisor);
        }

        /** A number that differs if the two are exchanged. */
        Formula mixedWith(Formula other) {
            return new Formula(
                    "((" + text + " * 7 + " + other.text + " + 1) % 97)",
                    bindings -> (in(bindings) * 7 + other.in(bindings) + 1) % 97);
        }
    }

    void run(World world, Map<String, Long> bindings) {
        meaning.accept(world, bindings);
    }

    Code then(Code next) {
        return new Code(text + ".\n" + next.text, (world, bindings) -> {
            run(world, bindings);
            next.run(world, bindings);
        });
    }

    static Code let(String name, Formula value) {
        return new Code(
                "let(" + name + " = " + value.text() + ")",
                (world, bindings) -> bindings.put(name, value.in(bindings)));
    }

    static Code out(String locality, Formula... fields) {
        return new Code(
                "out(" + Stream.of(fields).map(Formula::text).collect(Collectors.joining(", ")) + ")@" + locality,
                (world, bindings) -> world.out(
                        locality,
                        Stream.of(fields).map(field -> field.in(bindings)).toList()));
    }
}
