package io.klaimflow.lang.eval;

import io.klaimflow.lang.code.Operator;
import io.klaimflow.lang.value.Failure;
import io.klaimflow.lang.value.Instants;
import io.klaimflow.lang.value.Json;
import io.klaimflow.lang.value.Operands;
import io.klaimflow.lang.value.Value;
import io.klaimflow.lang.value.Values;
import java.math.BigDecimal;
import java.math.MathContext;
import java.time.Instant;
import java.util.List;

/** The operators that evaluate all their operands. */
public final class Operators {
    private Operators() {}

    /** Any binary operator but {@code and}, {@code or}, and a {@code +} that joins: see {@link Concatenation}. */
    public static Value apply(Operator operator, Value left, Value right) {
        return switch (operator) {
            case EQUAL -> Value.Bool.of(left.equals(right));
            case NOT_EQUAL -> Value.Bool.of(!left.equals(right));
            case LESS -> Value.Bool.of(compare(left, right, operator.symbol()) < 0);
            case AT_MOST -> Value.Bool.of(compare(left, right, operator.symbol()) <= 0);
            case GREATER -> Value.Bool.of(compare(left, right, operator.symbol()) > 0);
            case AT_LEAST -> Value.Bool.of(compare(left, right, operator.symbol()) >= 0);
            default -> {
                if (left instanceof Value.Num a && right instanceof Value.Num b) {
                    yield new Value.Num(calculate(operator, a.value(), b.value()));
                }
                throw mismatch(operator, left, right);
            }
        };
    }

    public static Value negate(Value operand) {
        return new Value.Num(Operands.number(operand, "-").negate());
    }

    /** {@code target[selector]}, and {@code target.selector}. */
    public static Value select(Value target, Value selector) {
        if (target instanceof Value.Obj object && selector instanceof Value.Str key) {
            return object.fields().getOrDefault(key.value(), Value.NULL);
        } else if (selector instanceof Value.Str) {
            throw new Failure(
                    "the field " + Json.excerpt(selector) + " needs an object, but got " + Operands.describe(target));
        } else if (!(target instanceof Value.Seq)) {
            throw Operands.wrongTypes("[]", "a list and a whole number, or an object and a string", target, selector);
        }
        List<Value> items = Operands.list(target, "[]");
        int index = Operands.saturated(selector, "[]");
        if (index < 0 || index >= items.size()) {
            throw new Failure("the index " + Json.excerpt(selector) + " is out of range for a list of " + items.size());
        }
        return items.get(index);
    }

    static int compare(Value left, Value right, String user) {
        if (left instanceof Value.Num a && right instanceof Value.Num b) {
            return a.value().compareTo(b.value());
        } else if (left instanceof Value.Str a && right instanceof Value.Str b) {
            Instant one = Instants.parse(a.value());
            Instant other = one == null ? null : Instants.parse(b.value());
            return one != null && other != null
                    ? one.compareTo(other)
                    : Values.CODE_POINT_ORDER.compare(a.value(), b.value());
        }
        throw Operands.wrongTypes(user, "two numbers or two strings", left, right);
    }

    static Failure mismatch(Operator operator, Value left, Value right) {
        String needed = operator == Operator.PLUS ? "two numbers, two strings or two lists" : "two numbers";
        return Operands.wrongTypes(operator.symbol(), needed, left, right);
    }

    /** Operands are within the limit on digits, so no result has more than twice that before it is refused. */
    private static BigDecimal calculate(Operator operator, BigDecimal left, BigDecimal right) {
        return switch (operator) {
            case PLUS -> left.add(right);
            case MINUS -> left.subtract(right);
            case TIMES -> left.multiply(right);
            case DIVIDE -> left.divide(divisor(right), MathContext.DECIMAL128);
            case REMAINDER -> remainder(left, divisor(right));
            default -> throw new IllegalArgumentException(operator + " is not arithmetic");
        };
    }

    private static BigDecimal divisor(BigDecimal number) {
        if (number.signum() == 0) {
            throw new Failure("division by zero");
        }
        return number;
    }

    /** {@link BigDecimal#remainder} works out a long quotient first, and is many times slower. */
    private static BigDecimal remainder(BigDecimal left, BigDecimal right) {
        int scale = Math.max(left.scale(), right.scale());
        return new BigDecimal(
                left.setScale(scale)
                        .unscaledValue()
                        .remainder(right.setScale(scale).unscaledValue()),
                scale);
    }
}
