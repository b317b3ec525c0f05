package io.klaimflow.system.reference;

import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import java.util.function.LongBinaryOperator;
import java.util.function.Supplier;
import java.util.stream.Collectors;
import java.util.stream.LongStream;

/** An expression: how it is written, and what it means. Values are longs, strings, booleans, lists of those, and {@link Trouble}s. */
record Term(String text, Function<Map<String, Object>, Object> meaning) {
    /** An error of the instance. */
    static final class Wrong extends RuntimeException {
        private static final long serialVersionUID = 1L;

        /** The branch of a {@code select} whose error it is, or null. */
        private transient Node branch;

        Wrong() {
            super(null, null, false, false);
        }

        /** Makes an error of the work that of the branch that begins with this node. */
        static <T> T inBranch(Node head, Supplier<T> work) {
            try {
                return work.get();
            } catch (Wrong wrong) {
                wrong.branch = head;
                throw wrong;
            }
        }

        /** Where it arose, given the action that was running. */
        Node origin(Node action) {
            return action instanceof Node.Select && branch != null ? branch : action;
        }
    }

    static final Term SELF = variable("self");

    Object in(Map<String, Object> bindings) {
        return meaning.apply(bindings);
    }

    static <T> T as(Class<T> type, Object value) {
        if (!type.isInstance(value)) {
            throw new Wrong();
        }
        return type.cast(value);
    }

    static Term of(long number) {
        return new Term(Long.toString(number), bindings -> number);
    }

    static Term of(String word) {
        return new Term('"' + word + '"', bindings -> word);
    }

    static Term locality(String name) {
        return new Term(name, bindings -> name);
    }

    static Term variable(String name) {
        return new Term(name, bindings -> {
            Object value = bindings.get(name);
            if (value == null) {
                throw new Wrong();
            }
            return value;
        });
    }

    static Term list(List<Term> items) {
        return new Term("[" + texts(items) + "]", bindings -> values(items, bindings));
    }

    static List<Object> values(List<Term> terms, Map<String, Object> bindings) {
        return terms.stream().map(term -> term.in(bindings)).toList();
    }

    static String texts(List<Term> terms) {
        return terms.stream().map(Term::text).collect(Collectors.joining(", "));
    }

    Term plus(Term other) {
        return arithmetic("+", other, Math::addExact);
    }

    Term minus(Term other) {
        return arithmetic("-", other, Math::subtractExact);
    }

    Term times(Term other) {
        return arithmetic("*", other, Math::multiplyExact);
    }

    Term modulo(Term other) {
        return arithmetic(
                "%",
                other, (left, right) -> {
                    if (right == 0) {
                        throw new Wrong();
                    }
                    return left % right;
                });
    }

    Term below(Term other) {
        return new Term("(" + text + " < " + other.text + ")", bindings -> number(bindings) < other.number(bindings));
    }

    Term is(Term other) {
        return new Term(
                "(" + text + " == " + other.text + ")", bindings -> in(bindings).equals(other.in(bindings)));
    }

    Term choose(Term yes, Term no) {
        return new Term(
                "(if " + text + " then " + yes.text + " else " + no.text + ")",
                bindings -> (holds(bindings) ? yes : no).in(bindings));
    }

    Term at(Term index) {
        return new Term(text + "[" + index.text + "]", bindings -> {
            List<?> items = as(List.class, in(bindings));
            long at = index.number(bindings);
            if (at < 0 || at >= items.size()) {
                throw new Wrong();
            }
            return items.get((int) at);
        });
    }

    Term length() {
        return new Term("len(" + text + ")", bindings ->
                (long) as(List.class, in(bindings)).size());
    }

    /** The numbers from 0 up to this one. */
    Term range() {
        return new Term(
                "range(0, " + text + ")",
                bindings -> LongStream.range(0, number(bindings)).boxed().toList());
    }

    Term sum() {
        return new Term("sum(" + text + ")", bindings -> {
            List<?> items = as(List.class, in(bindings));
            return items.stream().mapToLong(item -> as(Long.class, item)).sum();
        });
    }

    /** For a list. */
    Term spelled() {
        return new Term("str(" + text + ")", bindings -> Outcome.json(in(bindings)));
    }

    Term and(Term other) {
        return new Term("(" + text + " and " + other.text + ")", bindings -> holds(bindings) && other.holds(bindings));
    }

    Term negated() {
        return new Term("(not " + text + ")", bindings -> !holds(bindings));
    }

    /** This term for each element of the list that passes the filter. */
    Term forEach(String name, Term list, Term filter) {
        return new Term("[%s for(%s = %s) where(%s)]".formatted(text, name, list.text, filter.text), bindings -> {
            List<?> elements = as(List.class, list.in(bindings));
            return elements.stream()
                    .<Map<String, Object>>map(element -> with(bindings, name, element))
                    .filter(filter::holds)
                    .map(meaning)
                    .toList();
        });
    }

    static Term call(Model.Fun fun, List<Term> arguments) {
        return new Term(fun.name() + "(" + texts(arguments) + ")", bindings -> fun.body()
                .in(bind(fun.parameters(), values(arguments, bindings))));
    }

    static Map<String, Object> bind(List<String> names, List<Object> values) {
        Map<String, Object> bindings = new HashMap<>();
        for (int i = 0; i < names.size(); i++) {
            bindings.put(names.get(i), values.get(i));
        }
        return bindings;
    }

    static Map<String, Object> with(Map<String, Object> bindings, String name, Object value) {
        Map<String, Object> more = new HashMap<>(bindings);
        more.put(name, value);
        return more;
    }

    boolean holds(Map<String, Object> bindings) {
        return as(Boolean.class, in(bindings));
    }

    long number(Map<String, Object> bindings) {
        return as(Long.class, in(bindings));
    }

    private Term arithmetic(String sign, Term other, LongBinaryOperator operator) {
        return new Term(
                "(" + text + " " + sign + " " + other.text + ")",
                bindings -> operator.applyAsLong(number(bindings), other.number(bindings)));
    }
}
