package io.klaimflow.lang.eval;

import io.klaimflow.lang.code.Operator;
import io.klaimflow.lang.value.Limits;
import io.klaimflow.lang.value.Operands;
import io.klaimflow.lang.value.Value;
import java.util.ArrayList;
import java.util.List;

/** {@code a + b + c} of strings or of lists. It copies each part once, and only when the whole is known to fit. */
public final class Concatenation {
    private final Value first;
    private final List<Value> parts = new ArrayList<>();
    private long weight;

    public Concatenation(Value first) {
        this.first = first;
        this.weight = first.weight();
        parts.add(first);
    }

    /** Whether a sum that begins with this value joins. */
    public static boolean beginsWith(Value first) {
        return first instanceof Value.Str || first instanceof Value.Seq;
    }

    public void add(Operator operator, Value part) {
        if (operator != Operator.PLUS || part.getClass() != first.getClass()) {
            throw Operators.mismatch(operator, result(), part);
        }
        weight += part.weight() - 2; // its quotes or brackets
        Limits.checkSize(weight);
        parts.add(part);
    }

    public Value result() {
        if (first instanceof Value.Str) {
            StringBuilder text = new StringBuilder((int) weight);
            parts.forEach(part -> text.append(Operands.string(part, "+")));
            return new Value.Str(text.toString());
        }
        ListBuilder items = new ListBuilder();
        parts.forEach(part -> Operands.list(part, "+").forEach(items::add));
        return items.build();
    }
}
