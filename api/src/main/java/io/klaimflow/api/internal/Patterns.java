package io.klaimflow.api.internal;

import io.klaimflow.api.Formal;
import io.klaimflow.lang.value.FieldRule;
import io.klaimflow.lang.value.Pattern;
import io.klaimflow.lang.value.Shape;
import io.klaimflow.lang.value.Value;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Iterator;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Converts between the language's patterns and the fields of a template. A {@link Formal} has the name of its rule. */
public final class Patterns {
    private Patterns() {}

    /** @throws IllegalArgumentException if the fields are no template */
    public static Pattern of(List<? extends @Nullable Object> fields) {
        if (fields.isEmpty()) {
            throw new IllegalArgumentException("a template needs at least one field");
        }
        List<FieldRule> rules = new ArrayList<>();
        List<@Nullable Object> actuals = new ArrayList<>();
        for (Object field : fields) {
            if (field instanceof Formal formal) {
                rules.add(FieldRule.valueOf(formal.name()));
            } else {
                rules.add(FieldRule.ACTUAL);
                actuals.add(field);
            }
        }
        List<Value> key = actuals.isEmpty() ? List.of() : PlainValues.tuple(actuals);
        return new Pattern(new Shape(rules), key);
    }

    public static List<@Nullable Object> fields(Pattern pattern) {
        Iterator<@Nullable Object> actuals = PlainValues.plain(pattern.key()).iterator();
        List<@Nullable Object> fields = new ArrayList<>();
        for (FieldRule rule : pattern.shape().rules()) {
            fields.add(rule == FieldRule.ACTUAL ? actuals.next() : Formal.valueOf(rule.name()));
        }
        return Collections.unmodifiableList(fields);
    }
}
