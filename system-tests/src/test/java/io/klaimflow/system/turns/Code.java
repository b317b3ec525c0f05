package io.klaimflow.system.turns;

import java.util.Map;
import java.util.function.BiConsumer;
import java.util.function.ToLongFunction;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** A piece of a program: how it is written, and what it does. */
record Code(String text, BiConsumer<World, Map<String, Long>> meaning) {
    /** An expression whose value is a whole number. */
    record Number(String text, ToLongFunction<Map<String, Long>> meaning) {
        static Number of(long value) {
            return new Number(Long.toString(value), bindings -> value);
        }

        static Number of(String name) {
            return new Number(name, bindings -> bindings.get(name));
        }

        long in(Map<String, Long> bindings) {
            return meaning.applyAsLong(bindings);
        }

        Number modulo(long divisor) {
            return new Number("(" + text + " % " + divisor + ")", bindings -> in(bindings) % divisor);
        }

        /** A number that differs if the two are exchanged. */
        Number mixedWith(Number other) {
            return new Number(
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

    static Code let(String name, Number value) {
        return new Code(
                "let(" + name + " = " + value.text() + ")",
                (world, bindings) -> bindings.put(name, value.in(bindings)));
    }

    static Code out(String locality, Number... fields) {
        return new Code(
                "out(" + Stream.of(fields).map(Number::text).collect(Collectors.joining(", ")) + ")@" + locality,
                (world, bindings) -> world.out(
                        locality,
                        Stream.of(fields).map(field -> field.in(bindings)).toList()));
    }
}
