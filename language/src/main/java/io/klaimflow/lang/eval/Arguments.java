package io.klaimflow.lang.eval;

import io.klaimflow.lang.code.EvaluationContext;
import io.klaimflow.lang.value.Failure;
import io.klaimflow.lang.value.Operands;
import io.klaimflow.lang.value.Value;
import java.math.BigDecimal;
import java.util.List;
import java.util.Map;

/** The arguments of one call of a function, by position. */
record Arguments(String function, List<Value> values, EvaluationContext ambient) {
    Value value(int position) {
        return values.get(position);
    }

    String string(int position) {
        return Operands.string(value(position), function);
    }

    BigDecimal number(int position) {
        return Operands.number(value(position), function);
    }

    BigDecimal whole(int position) {
        return Operands.whole(value(position), function);
    }

    int saturated(int position) {
        return Operands.saturated(value(position), function);
    }

    List<Value> list(int position) {
        return Operands.list(value(position), function);
    }

    Map<String, Value> fields(int position) {
        if (value(position) instanceof Value.Obj object) {
            return object.fields();
        }
        throw wrong(position, "an object");
    }

    Failure wrong(int position, String needed) {
        return Operands.wrongType(function, needed, value(position));
    }
}
