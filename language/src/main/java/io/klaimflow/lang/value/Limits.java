package io.klaimflow.lang.value;

import java.util.List;

/** The language's limits, and the refusals that name them. */
public final class Limits {
    public static final int MAX_PROGRAM_BYTES = 1 << 20;

    /** Of a program's constructs, and of lists and objects. A tuple's own brackets count as one level. */
    public static final int MAX_DEPTH = 200;

    /** Of a tuple or a value, as canonical JSON in UTF-8. */
    public static final int MAX_VALUE_BYTES = 8 << 20;

    /** Of the values and keys in a tuple. Each takes far more memory than its JSON, and this many fit a heap of 256 MB. */
    public static final int MAX_PARTS = 1_200_000;

    public static final int MAX_DIGITS = 10_000;

    public static final int MAX_LOCALITY_NAME_BYTES = 48;

    /** The escape of a control character: no character takes more bytes. */
    private static final int WIDEST_CHAR_BYTES = 6;

    private Limits() {}

    /** Throws a {@link Failure} if the tuple is empty, too large or nested too deep. */
    public static void checkTuple(List<Value> tuple) {
        if (tuple.isEmpty()) {
            throw new Failure("a tuple needs at least one field");
        }
        long weight = 1L + tuple.size();
        long parts = 0;
        for (Value field : tuple) {
            parts += field.parts();
            weight += field.weight();
            checkDepth(field.depth() + 1);
        }
        if (mayBeTooLarge(weight)) {
            checkSize(weight);
            checkSize(weight + JsonWriter.surplusBytes(tuple));
        }
        checkParts(parts);
    }

    /** Whether the value can be a field of an error that is handed on, which is stored inside other values. */
    public static boolean fitsInError(Value value) {
        return value.weight() <= 256 << 10 && value.depth() <= MAX_DEPTH / 2;
    }

    /** Refuses a value that would take this many bytes; call it before making the value. */
    public static void checkSize(long bytes) {
        if (bytes > MAX_VALUE_BYTES) {
            throw tooLarge();
        }
    }

    /** Refuses a value that would have this many {@link Value#parts}. */
    public static void checkParts(long parts) {
        if (parts > MAX_PARTS) {
            throw new Failure("a tuple or value holds more than the limit of 1,200,000 values and keys");
        }
    }

    /** Whether a value of this weight has to be measured exactly. */
    static boolean mayBeTooLarge(long weight) {
        return weight * WIDEST_CHAR_BYTES > MAX_VALUE_BYTES;
    }

    static void checkString(String text) {
        long weight = text.length() + 2L;
        if (mayBeTooLarge(weight)) {
            checkSize(weight + JsonWriter.surplusBytes(text));
        }
    }

    public static void checkDepth(int depth) {
        if (depth > MAX_DEPTH) {
            throw new Failure("lists and objects are nested deeper than the limit of " + MAX_DEPTH);
        }
    }

    static Failure tooLarge() {
        return new Failure("a tuple or value is larger than the limit of 8 MiB");
    }

    static Failure tooManyDigits() {
        return new Failure("a number is longer than the limit of 10,000 digits");
    }
}
