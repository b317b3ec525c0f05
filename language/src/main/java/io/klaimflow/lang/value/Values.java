package io.klaimflow.lang.value;

import java.util.Comparator;

/** What the language says about values and their strings. */
public final class Values {
    /** Unlike {@link String#compareTo}, this puts characters outside the basic plane last. */
    public static final Comparator<String> CODE_POINT_ORDER = Values::compareCodePoints;

    private Values() {}

    /** The type as programs spell it: null, bool, number, string, list or object. */
    public static String typeName(Value value) {
        if (value instanceof Value.Str) {
            return "string";
        } else if (value instanceof Value.Num) {
            return "number";
        } else if (value instanceof Value.Bool) {
            return "bool";
        } else if (value instanceof Value.Seq) {
            return "list";
        }
        return value instanceof Value.Obj ? "object" : "null";
    }

    /**
     * Gives back text from outside, if every database can store it.
     *
     * @throws Failure if it holds NUL or half a surrogate pair
     */
    public static String storable(String text) {
        int at = 0;
        while (at < text.length()) {
            int point = text.codePointAt(at);
            if (point == 0) {
                throw new Failure("a string may not hold NUL (\\u0000)");
            }
            if (point >= Character.MIN_SURROGATE && point <= Character.MAX_SURROGATE) {
                throw new Failure(
                        "a string may not hold half a surrogate pair (\\u" + Integer.toHexString(point) + ")");
            }
            at += Character.charCount(point);
        }
        return text;
    }

    /** At most {@code chars} characters of the text, and "..." if there is more. It never splits a surrogate pair. */
    public static String clip(String text, int chars) {
        if (text.length() <= chars) {
            return text;
        }
        return text.substring(0, Character.isLowSurrogate(text.charAt(chars)) ? chars - 1 : chars) + "...";
    }

    private static int compareCodePoints(String left, String right) {
        int shared = Math.min(left.length(), right.length());
        for (int i = 0; i < shared; i++) {
            if (left.charAt(i) != right.charAt(i)) {
                return Integer.compare(left.codePointAt(i), right.codePointAt(i));
            }
        }
        return Integer.compare(left.length(), right.length());
    }
}
