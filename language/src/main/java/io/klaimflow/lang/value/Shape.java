package io.klaimflow.lang.value;

import java.util.ArrayList;
import java.util.List;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * A template without its actual values and names. All patterns of one shape can share one index.
 *
 * @param rules one for each field; the list's size is the arity
 */
public record Shape(List<FieldRule> rules) {
    public Shape {
        rules = List.copyOf(rules);
    }

    /** A stable spelling, one character for each field. */
    public String code() {
        StringBuilder code = new StringBuilder();
        rules.forEach(rule -> code.append(rule.code()));
        return code.toString();
    }

    /** Reads a {@link #code}. */
    public static Shape of(String code) {
        return new Shape(code.chars()
                .mapToObj(field -> Stream.of(FieldRule.values())
                        .filter(rule -> rule.code() == field)
                        .findFirst()
                        .orElseThrow())
                .toList());
    }

    /** The positions of the fields whose values a template of this shape gives. */
    public List<Integer> actuals() {
        return IntStream.range(0, rules.size())
                .filter(i -> rules.get(i) == FieldRule.ACTUAL)
                .boxed()
                .toList();
    }

    /** This shape behind one more actual field. */
    public Shape prefixed() {
        List<FieldRule> longer = new ArrayList<>(rules);
        longer.add(0, FieldRule.ACTUAL);
        return new Shape(longer);
    }

    /** The tuple's fields in the actual places, or null if no pattern of this shape matches it. */
    public @Nullable List<Value> keyOf(List<Value> tuple) {
        if (tuple.size() != rules.size()) {
            return null;
        }
        List<Value> key = new ArrayList<>(2);
        for (int i = 0; i < rules.size(); i++) {
            Value field = tuple.get(i);
            if (rules.get(i) == FieldRule.ACTUAL) {
                key.add(field);
            } else if (!rules.get(i).admits(field)) {
                return null;
            }
        }
        return key;
    }
}
