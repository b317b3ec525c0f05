package io.klaimflow.sql.sqlite;

import io.klaimflow.lang.value.Failure;
import io.klaimflow.lang.value.Json;
import io.klaimflow.lang.value.Value;
import io.klaimflow.sql.usertable.TableDefinition;
import java.math.RoundingMode;
import java.util.ArrayList;
import java.util.HexFormat;
import java.util.List;
import java.util.Locale;
import java.util.OptionalInt;
import java.util.function.Predicate;
import java.util.function.UnaryOperator;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * A column of a user's table in SQLite, and how its values become the language's. Any column can hold any of SQLite's five
 * kinds of value; its declared type says which of them are booleans, times or JSON.
 *
 * @param scale the declared number of decimals
 * @param strict whether it holds only values of its declared type, as a rowid or a STRICT table's column does
 */
record SqliteColumn(
        String name,
        Affinity affinity,
        Meaning meaning,
        OptionalInt scale,
        boolean computed,
        boolean numbered,
        boolean nullable,
        boolean strict)
        implements TableDefinition.Column {
    /** What SQLite converts a value to, if it can. */
    enum Affinity {
        NUMBER,
        REAL,
        TEXT,
        NONE
    }

    enum Meaning {
        PLAIN,
        BOOLEAN,
        TIME,
        JSON,
        BYTES
    }

    private static final Pattern SCALE =
            Pattern.compile("(?:NUMERIC|DECIMAL)\\s*\\(\\s*\\d+\\s*,\\s*(\\d{1,3})\\s*\\)");
    private static final Pattern NUMBER = Pattern.compile("\\s*+[+-]?(\\d++\\.?\\d*+|\\.\\d++)([eE][+-]?\\d++)?\\s*+");
    private static final Pattern HEX = Pattern.compile("\\\\x[0-9a-f]*+");
    private static final Pattern TIMESTAMP = Pattern.compile("(?s)\\d{4}-\\d\\d-\\d\\dT\\d\\d:.*");

    /** The greatest magnitude, as a power of two, up to which every whole number is a double. */
    static final int DOUBLE_BITS = 53;

    static SqliteColumn of(
            String name,
            String declaredType,
            boolean computed,
            boolean numbered,
            boolean nullable,
            boolean inStrictTable) {
        String type = declaredType.toUpperCase(Locale.ROOT);
        Predicate<String> has = words -> Stream.of(words.split(" ", -1)).anyMatch(type::contains);
        Affinity affinity = has.test("INT")
                ? Affinity.NUMBER
                : has.test("CHAR CLOB TEXT")
                        ? Affinity.TEXT
                        : has.test("BLOB") || type.isEmpty()
                                ? Affinity.NONE
                                : has.test("REAL FLOA DOUB") ? Affinity.REAL : Affinity.NUMBER;
        Meaning meaning = has.test("JSON")
                ? Meaning.JSON
                : has.test("BOOL")
                        ? Meaning.BOOLEAN
                        : has.test("DATE TIMESTAMP") ? Meaning.TIME : has.test("BLOB") ? Meaning.BYTES : Meaning.PLAIN;
        java.util.regex.Matcher scale = SCALE.matcher(type);
        return new SqliteColumn(
                name,
                affinity,
                meaning,
                scale.matches() ? OptionalInt.of(Integer.parseInt(scale.group(1))) : OptionalInt.empty(),
                computed,
                numbered,
                nullable && !numbered,
                numbered || (inStrictTable && !computed && !type.equals("ANY")));
    }

    /** An expression for the JSON array of these columns of a row. Other programs run it too, in a capture's triggers.
     *
     * @param doubles builds the expression that prints a double; see {@link SqliteDoubles}
     */
    static String tuple(List<SqliteColumn> columns, String row, UnaryOperator<String> doubles) {
        return "('[' || " + fields(columns, row, doubles) + " || ']')";
    }

    /** In halves, since an expression can be only 1,000 deep. */
    private static String fields(List<SqliteColumn> columns, String row, UnaryOperator<String> doubles) {
        int half = columns.size() / 2;
        return half == 0
                ? columns.get(0).json(row + "." + columns.get(0).sql(), doubles)
                : "(" + fields(columns.subList(0, half), row, doubles) + "\n    || ',' || "
                        + fields(columns.subList(half, columns.size()), row, doubles) + ")";
    }

    private String json(String value, UnaryOperator<String> doubles) {
        String integer = meaning == Meaning.BOOLEAN
                ? "CASE " + value + " WHEN 0 THEN 'false' WHEN 1 THEN 'true' ELSE " + value + " END"
                : value;
        String real = "CASE " + value + " WHEN 9e999 THEN '\"Infinity\"' WHEN -9e999 THEN '\"-Infinity\"' ELSE "
                + doubles.apply(value) + " END";
        // Appending '' makes SQLite forget that a JSON function produced the string, so that it is quoted too.
        String string = "json_quote(" + value + " || '')";
        String text =
                switch (meaning) {
                    case JSON -> "CASE WHEN json_valid(" + value + ") THEN " + value + " ELSE " + string + " END";
                    case TIME ->
                        "CASE WHEN " + value + " GLOB '[0-9][0-9][0-9][0-9]-[0-9][0-9]-[0-9][0-9] [0-9][0-9]:*'"
                                + " THEN json_quote(substr(" + value + ", 1, 10) || 'T' || substr(" + value
                                + ", 12)) ELSE " + string + " END";
                    default -> string;
                };
        return "CASE typeof(" + value + ") WHEN 'integer' THEN " + integer + " WHEN 'text' THEN " + text
                + " WHEN 'null' THEN 'null' WHEN 'real' THEN " + real + " ELSE '\"\\\\x' || lower(hex(" + value
                + ")) || '\"' END";
    }

    @Override
    public boolean keepsExactly(Value value) {
        if (value instanceof Value.Num number) {
            return meaning == Meaning.PLAIN
                    && (affinity == Affinity.NUMBER || affinity == Affinity.NONE)
                    && number.value().scale() <= scale.orElse(Integer.MAX_VALUE);
        } else if (value instanceof Value.Str) {
            return meaning == Meaning.PLAIN && (affinity == Affinity.TEXT || affinity == Affinity.NONE);
        }
        return value instanceof Value.Null
                || (value instanceof Value.Bool && meaning == Meaning.BOOLEAN && affinity != Affinity.TEXT);
    }

    /** Everything that this column can hold and that may read as the value. It is empty if they are too many to list. */
    List<@Nullable Object> spellings(Value value) {
        List<@Nullable Object> spellings = new ArrayList<>(2);
        if (meaning == Meaning.JSON) {
            return spellings;
        }
        if (value instanceof Value.Num number) {
            if (isLong(number)) {
                spellings.add(number.value().longValue());
            }
            if (!isLong(number) || number.value().toBigInteger().bitLength() >= DOUBLE_BITS) {
                spellings.add(number.value().doubleValue());
            }
        } else if (value instanceof Value.Str string) {
            String text = string.value();
            spellings.add(text);
            if (meaning == Meaning.TIME && TIMESTAMP.matcher(text).matches()) {
                spellings.add(text.replaceFirst("T", " "));
            } else if (isBytes(text)) {
                spellings.add(bytes(text));
            } else if (text.equals("Infinity") || text.equals("-Infinity")) {
                spellings.add(Double.valueOf(text));
            }
        } else if (value instanceof Value.Bool bool) {
            spellings.add(bool.value() ? 1 : 0);
        } else {
            spellings.add(value instanceof Value.Null ? null : Json.write(value));
        }
        return spellings;
    }

    /**
     * What to write for the value.
     *
     * @throws Failure if SQLite would drop some of its digits
     */
    @Nullable
    Object stored(Value value) {
        if (value instanceof Value.Null) {
            // JSON's null and NULL read alike, so a column that refuses the one gets the other.
            return meaning == Meaning.JSON && !nullable ? "null" : null;
        }
        if (value instanceof Value.Num number && affinity != Affinity.TEXT) {
            return stored(number);
        }
        if (meaning == Meaning.JSON) {
            return Json.write(value);
        }
        if (value instanceof Value.Bool bool && affinity != Affinity.TEXT) {
            return bool.value() ? 1 : 0;
        }
        if (!(value instanceof Value.Str string)) {
            return Json.write(value);
        }
        String text = string.value();
        if ((affinity == Affinity.NUMBER || affinity == Affinity.REAL) && looksLikeNumber(text)) {
            return stored(Value.Num.parse(text.strip()));
        }
        return meaning == Meaning.BYTES && isBytes(text) ? bytes(text) : text;
    }

    private Object stored(Value.Num given) {
        Value.Num number = scale.isPresent()
                ? new Value.Num(given.value().setScale(scale.getAsInt(), RoundingMode.HALF_UP))
                : given;
        if (isLong(number)) {
            return number.value().longValue();
        }
        double real = number.value().doubleValue();
        if (Double.isFinite(real)
                && (affinity == Affinity.REAL
                        ? real != 0
                        : SqliteDoubles.decimal(real).compareTo(number.value()) == 0)) {
            return real;
        }
        throw new Failure("SQLite cannot keep " + Json.excerpt(number) + " exactly in the column " + name
                + "; round it, or use a TEXT column");
    }

    /** Whether a column that prefers numbers would turn this text into one. */
    static boolean looksLikeNumber(String text) {
        return NUMBER.matcher(text).matches();
    }

    private static boolean isLong(Value.Num number) {
        return number.isInt()
                && (number.value().precision() <= 18
                        || number.value().toBigInteger().bitLength() < Long.SIZE);
    }

    private static boolean isBytes(String text) {
        return text.startsWith("\\x")
                && text.length() % 2 == 0
                && HEX.matcher(text).matches();
    }

    private static byte[] bytes(String text) {
        return HexFormat.of().parseHex(text, 2, text.length());
    }
}
