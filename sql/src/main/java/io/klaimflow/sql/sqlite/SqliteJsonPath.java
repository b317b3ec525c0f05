package io.klaimflow.sql.sqlite;

import io.klaimflow.lang.value.FieldRule;
import org.jspecify.annotations.Nullable;

/**
 * SQL expressions over JSON text that give the same result for equal values, however they are spelled and whichever
 * version of SQLite works them out. Unequal values can give the same result too.
 *
 * @param json an expression for the text
 * @param path where the value is in it
 */
record SqliteJsonPath(String json, String path) {
    /** Up to here a double is so near the integer that it was parsed from that rounding finds it. */
    private static final String SMALL = " BETWEEN -999999999999999.5 AND 999999999999999.5";

    static SqliteJsonPath field(String json, int index) {
        return new SqliteJsonPath(json, "$").element(index);
    }

    private SqliteJsonPath element(int index) {
        return new SqliteJsonPath(json, path + "[" + index + "]");
    }

    /** A list's key is its length and its first element's. All objects have one key, as nothing here can sort members. */
    String key() {
        String list = "json_array_length(" + json + ", '" + path + "') || ':' || coalesce("
                + element(0).scalarKey() + ", '')";
        return "CASE " + type() + " WHEN 'array' THEN " + list + " ELSE " + scalarKey() + " END";
    }

    /** True of every value that the rule admits, and of few others. Null if it admits all. */
    @Nullable
    String admits(FieldRule rule) {
        return switch (rule) {
            case ACTUAL, ANY -> null;
            case STRING -> type() + " = 'text'";
            case NUMBER -> type() + " IN ('integer', 'real')";
            case INT ->
                "CASE " + type() + " WHEN 'integer' THEN 1 WHEN 'real' THEN " + isSmallInteger() + " OR length("
                        + digits() + ") > 15 OR " + value() + " NOT" + SMALL + " ELSE 0 END";
            case BOOL -> type() + " IN ('true', 'false')";
            case LIST -> type() + " = 'array'";
            case OBJECT -> type() + " = 'object'";
        };
    }

    private String scalarKey() {
        return "CASE " + type()
                + " WHEN 'text' THEN " + value()
                + " WHEN 'integer' THEN CASE WHEN " + value() + SMALL + " THEN " + value() + " ELSE " + digits()
                + " END"
                + " WHEN 'real' THEN CASE WHEN " + isSmallInteger() + " THEN " + rounded() + " ELSE " + digits()
                + " END"
                + " ELSE " + type() + " END";
    }

    /** The double only suggests an integer. The number is that integer if their significant digits are the same. */
    private String isSmallInteger() {
        return "(" + value() + SMALL + " AND trim(" + rounded() + ", '-0') = " + digits() + ")";
    }

    /** A number's significant digits. Asked for two paths, json_extract gives an array with the number as spelled. */
    private String digits() {
        String twice = "json_extract(" + json + ", '" + path + "', '" + path + "')";
        String mantissa = "substr(" + twice + ", 2, instr(replace(lower(" + twice + "), ',', 'e'), 'e') - 2)";
        return "trim(replace(" + mantissa + ", '.', ''), '-0')";
    }

    private String rounded() {
        return "CAST(round(" + value() + ") AS INTEGER)";
    }

    private String value() {
        return "json_extract(" + json + ", '" + path + "')";
    }

    private String type() {
        return "json_type(" + json + ", '" + path + "')";
    }
}
