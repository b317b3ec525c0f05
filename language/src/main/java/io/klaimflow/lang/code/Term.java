package io.klaimflow.lang.code;

import io.klaimflow.lang.value.Value;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** An expression with its names resolved to slots. Chains are lists, so a tree is no deeper than its text's nesting. */
public sealed interface Term {
    /** The terms directly inside this one. */
    default List<Term> operands() {
        return List.of();
    }

    /** This term and all inside it. */
    default Stream<Term> flatten() {
        List<Term> all = new ArrayList<>(List.of(this));
        for (int i = 0; i < all.size(); i++) {
            all.addAll(all.get(i).operands());
        }
        return all.stream();
    }

    /** Whether this term, apart from its operands, can give another value for the same bindings. */
    default boolean varies() {
        return this instanceof Call call && call.fun().varies();
    }

    record Constant(Value value) implements Term {}

    /** A name, or {@code self}. */
    record Variable(int slot) implements Term {}

    record ListOf(List<Term> operands) implements Term {}

    /** Each key is followed by its value. */
    record ObjectOf(List<Term> operands) implements Term {}

    /**
     * A parameter of a {@code fun}, or the name of a comprehension. No instance stores one, so it has no slot.
     *
     * @param distance how many others have been bound since
     */
    record Local(int distance) implements Term {}

    /** The last two see one more {@link Local} than the list does. */
    record Comprehension(Term list, Term condition, Term value) implements Term {
        @Override
        public List<Term> operands() {
            return List.of(list, condition, value);
        }
    }

    /** A call of a {@code fun}. Its body is no operand, since it reads no slot. */
    record Call(Fun fun, List<Term> operands) implements Term {}

    /** @param varies whether the function can give another value for the same operands */
    record Apply(String function, boolean varies, List<Term> operands) implements Term {}

    /** It has one operand, as has {@link Negate}. */
    record Not(List<Term> operands) implements Term {}

    record Negate(List<Term> operands) implements Term {}

    /** There is one operator fewer than there are operands, and all are of one level. */
    record Chain(List<Operator> operators, List<Term> operands) implements Term {}

    /**
     * The first operand, and the fields or indexes that are selected from it in turn.
     *
     * @param written by the number of the selection, from 0, those that name a field outright
     */
    record Path(List<Term> operands, Map<Integer, FieldSelector> written) implements Term {
        /** Terms that mean the same are equal, wherever they stand. */
        @Override
        public boolean equals(@Nullable Object other) {
            return other instanceof Path path && operands.equals(path.operands);
        }

        @Override
        public int hashCode() {
            return operands.hashCode();
        }
    }

    record Choice(List<Term> tests, List<Term> values, Term otherwise) implements Term {
        @Override
        public List<Term> operands() {
            return Stream.of(tests, values, List.of(otherwise))
                    .flatMap(List::stream)
                    .toList();
        }
    }
}
