package io.klaimflow.lang.syntax;

import io.klaimflow.lang.value.FieldRule;
import java.util.ArrayList;
import java.util.List;

/** One field of a template. */
public sealed interface Field {
    FieldRule rule();

    /** The names that a template binds. */
    static List<Name> formals(List<Field> template) {
        List<Name> names = new ArrayList<>();
        for (Field field : template) {
            if (field instanceof Formal formal) {
                names.add(formal.name());
            }
        }
        return names;
    }

    record Actual(Expr value) implements Field {
        @Override
        public FieldRule rule() {
            return FieldRule.ACTUAL;
        }
    }

    record Formal(Name name, FieldRule rule) implements Field {}

    record Wildcard() implements Field {
        @Override
        public FieldRule rule() {
            return FieldRule.ANY;
        }
    }
}
