package io.klaimflow.lang.value;

import java.math.BigDecimal;
import java.util.List;

/** Takes a value as the type that an operator or a function needs. {@code user} names that one in the refusal. */
public final class Operands {
    private static final BigDecimal LARGEST = BigDecimal.valueOf(Integer.MAX_VALUE);

    private Operands() {}

    public static boolean bool(Value value, String user) {
        if (value instanceof Value.Bool bool) {
            return bool.value();
        }
        throw wrongType(user, "true or false", value);
    }

    public static List<Value> list(Value value, String user) {
        if (value instanceof Value.Seq list) {
            return list.items();
        }
        throw wrongType(user, "a list", value);
    }

    public static String string(Value value, String user) {
        if (value instanceof Value.Str text) {
            return text.value();
        }
        throw wrongType(user, "a string", value);
    }

    public static BigDecimal number(Value value, String user) {
        if (value instanceof Value.Num number) {
            return number.value();
        }
        throw wrongType(user, "a number", value);
    }

    public static BigDecimal whole(Value value, String user) {
        if (value instanceof Value.Num number && number.isInt()) {
            return number.value();
        }
        throw wrongType(user, "a whole number", value);
    }

    /** A whole number, or the nearest {@code int}, which is past the end of any string or list just as well. */
    public static int saturated(Value value, String user) {
        return whole(value, user).min(LARGEST).max(LARGEST.negate()).intValue();
    }

    public static Failure wrongType(String user, String needed, Value found) {
        return new Failure("`" + user + "` needs " + needed + ", but got " + describe(found));
    }

    public static Failure wrongTypes(String user, String needed, Value left, Value right) {
        return new Failure(
                "`" + user + "` needs " + needed + ", but got " + describe(left) + " and " + describe(right));
    }

    public static String describe(Value value) {
        return value instanceof Value.Null ? "null" : "the " + Values.typeName(value) + " " + Json.excerpt(value);
    }
}
