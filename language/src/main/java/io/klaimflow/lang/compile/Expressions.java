package io.klaimflow.lang.compile;

import io.klaimflow.lang.code.Expression;
import io.klaimflow.lang.code.Scope;
import io.klaimflow.lang.eval.Builtin;
import io.klaimflow.lang.eval.Joining;
import io.klaimflow.lang.eval.ListBuilder;
import io.klaimflow.lang.eval.Operands;
import io.klaimflow.lang.eval.Operators;
import io.klaimflow.lang.syntax.Operator;
import io.klaimflow.lang.value.Failure;
import io.klaimflow.lang.value.Limits;
import io.klaimflow.lang.value.Value;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;

/** The closures that expressions compile to. Chains are loops, so evaluation is no deeper than the text's nesting. */
final class Expressions {
    private Expressions() {}

    static Expression constant(Value value) {
        return (frame, ambient) -> value;
    }

    static Expression variable(int slot) {
        return (frame, ambient) -> Objects.requireNonNull(frame[slot]);
    }

    /** A proc may be called outside any {@code eval}, which only shows at run time. */
    static Expression self() {
        return (frame, ambient) -> {
            Value self = frame[Scope.SELF_SLOT];
            if (self == null) {
                throw new Failure("`self` has no value outside an `eval`");
            }
            return self;
        };
    }

    static Expression list(List<Expression> items) {
        return (frame, ambient) -> {
            ListBuilder list = new ListBuilder();
            for (Expression item : items) {
                list.add(item.evaluate(frame, ambient));
            }
            return list.build();
        };
    }

    static Expression object(List<String> keys, List<Expression> values) {
        return (frame, ambient) -> {
            Map<String, Value> fields = new HashMap<>();
            long weight = 0;
            for (int i = 0; i < keys.size(); i++) {
                Value value = values.get(i).evaluate(frame, ambient);
                weight += value.weight();
                Limits.checkSize(weight);
                fields.put(keys.get(i), value);
            }
            return Value.Obj.of(fields);
        };
    }

    static Expression apply(Builtin function, List<Expression> arguments) {
        return (frame, ambient) -> {
            List<Value> values = new ArrayList<>(arguments.size());
            for (Expression argument : arguments) {
                values.add(argument.evaluate(frame, ambient));
            }
            return function.apply(values, ambient);
        };
    }

    static Expression not(Expression operand) {
        return (frame, ambient) -> Value.Bool.of(!Operands.bool(operand.evaluate(frame, ambient), "not"));
    }

    static Expression negate(Expression operand) {
        return (frame, ambient) -> Operators.negate(operand.evaluate(frame, ambient));
    }

    /** There is one operator fewer than there are operands, and all are of one level. */
    static Expression chain(List<Operator> operators, List<Expression> operands) {
        Operator.Level level = operators.get(0).level();
        if (level == Operator.Level.OR || level == Operator.Level.AND) {
            return shortCircuit(operators.get(0), operands);
        }
        return (frame, ambient) -> {
            Value result = operands.get(0).evaluate(frame, ambient);
            if (level == Operator.Level.SUM && Joining.beginsWith(result)) {
                Joining joining = new Joining(result);
                for (int i = 0; i < operators.size(); i++) {
                    joining.add(operators.get(i), operands.get(i + 1).evaluate(frame, ambient));
                }
                return joining.result();
            }
            for (int i = 0; i < operators.size(); i++) {
                result = Operators.apply(
                        operators.get(i), result, operands.get(i + 1).evaluate(frame, ambient));
            }
            return result;
        };
    }

    private static Expression shortCircuit(Operator operator, List<Expression> operands) {
        boolean decisive = operator == Operator.OR;
        return (frame, ambient) -> {
            for (Expression operand : operands) {
                if (Operands.bool(operand.evaluate(frame, ambient), operator.symbol()) == decisive) {
                    return Value.Bool.of(decisive);
                }
            }
            return Value.Bool.of(!decisive);
        };
    }

    static Expression path(Expression target, List<Expression> selectors) {
        return (frame, ambient) -> {
            Value result = target.evaluate(frame, ambient);
            for (Expression selector : selectors) {
                result = Operators.select(result, selector.evaluate(frame, ambient));
            }
            return result;
        };
    }

    static Expression choice(List<Expression> tests, List<Expression> values, Expression otherwise) {
        return (frame, ambient) -> {
            for (int i = 0; i < tests.size(); i++) {
                if (Operands.bool(tests.get(i).evaluate(frame, ambient), "if")) {
                    return values.get(i).evaluate(frame, ambient);
                }
            }
            return otherwise.evaluate(frame, ambient);
        };
    }
}
