package io.klaimflow.sql.postgres;

import io.klaimflow.lang.value.Failure;
import io.klaimflow.lang.value.FieldRule;
import io.klaimflow.lang.value.Instants;
import io.klaimflow.lang.value.Json;
import io.klaimflow.lang.value.Value;
import io.klaimflow.sql.usertable.TableDefinition;
import java.time.Instant;
import java.time.LocalDateTime;
import java.time.ZoneOffset;
import java.time.format.DateTimeFormatter;
import java.time.format.DateTimeParseException;
import java.util.Set;
import java.util.UUID;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * A column of a user's table in PostgreSQL, and how its values become the language's.
 *
 * @param type the SQL name of its type, without domain, length or precision
 * @param sequence the name of the one that numbers it
 * @param fixed whether an update cannot set it
 * @param scale the decimals that it keeps, if it is a {@code numeric}
 * @param deterministic whether its collation takes only identical strings for equal
 * @param locale that of its collation, or the empty string if it has none that the operating system knows
 */
record PostgresColumn(
        String name,
        String type,
        Family family,
        boolean computed,
        @Nullable String sequence,
        boolean fixed,
        int scale,
        boolean deterministic,
        String locale,
        boolean nullable)
        implements TableDefinition.Column {
    enum Family {
        INTEGER,
        NUMERIC,
        MONEY,
        BOOLEAN,
        TEXT,
        PADDED_TEXT,
        ENUM,
        UUID,
        DATE,
        TIMESTAMP,
        INSTANT,
        OTHER;

        /** @param category as in {@code pg_type} */
        static Family of(String type, String category) {
            return switch (type) {
                case "smallint", "integer", "bigint" -> INTEGER;
                case "numeric" -> NUMERIC;
                case "money" -> MONEY;
                case "boolean" -> BOOLEAN;
                case "bpchar" -> PADDED_TEXT;
                case "uuid" -> UUID;
                case "date" -> DATE;
                case "timestamp without time zone" -> TIMESTAMP;
                case "timestamp with time zone" -> INSTANT;
                default -> category.equals("S") ? TEXT : category.equals("E") ? ENUM : OTHER;
            };
        }
    }

    /** How to find the rows that have a given value. A cast that fails ends the transaction, so only safe ones are made. */
    enum Search {
        /** No row can have it. */
        NONE,
        NULL,
        /** By the type's own equality, which an index can serve. */
        TYPED,
        /** By each row's JSON. */
        SCAN;

        boolean canUseIndex() {
            return this != SCAN;
        }
    }

    private static final Pattern UUID = Pattern.compile("[0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12}");
    private static final Pattern PLAIN_TIMESTAMP =
            Pattern.compile("(?!0000)\\d{4}-\\d\\d-\\d\\dT\\d\\d:\\d\\d:\\d\\d(\\.\\d{1,6})?");
    private static final Pattern FAR_TIME = Pattern.compile("-?infinity|\\d{5,}-.*|.* BC");
    private static final Pattern ISO_TIME =
            Pattern.compile("-?infinity|\\d{4,}-\\d\\d-\\d\\d([Tt ][\\d:.]+ ?([Zz]|[+-][\\d:]+)?)?( BC)?");

    static PostgresColumn system(String name, String type) {
        return new PostgresColumn(name, type, Family.OTHER, true, null, true, 0, true, "", false);
    }

    @Override
    public boolean numbered() {
        return sequence != null;
    }

    @Override
    public boolean keepsExactly(Value value) {
        if (value instanceof Value.Str text) {
            // A varchar drops the spaces that do not fit.
            boolean isPlainText = type.equals("text")
                    || (type.equals("character varying") && !text.value().endsWith(" "));
            return (isPlainText && deterministic)
                    || family == Family.ENUM
                    || (family == Family.UUID && UUID.matcher(text.value()).matches());
        } else if (value instanceof Value.Num number) {
            return family == Family.INTEGER
                    ? number.isInt()
                    : family == Family.NUMERIC && number.value().scale() <= scale;
        }
        return value instanceof Value.Null || (value instanceof Value.Bool && family == Family.BOOLEAN);
    }

    /** Whether its collation compares every string with this one as the language does. Old C libraries get only ASCII right. */
    boolean ordersByCodePoint(String text) {
        return locale.equals("C")
                || locale.equals("POSIX")
                || (locale.matches("(?i)C\\.UTF-?8") && text.chars().allMatch(c -> c < 0x80));
    }

    /** Whether its type may be one that reports a bad value under a code that is not for data. */
    boolean hasOwnSyntax() {
        return family == Family.OTHER
                && !Set.of("json", "jsonb", "double precision", "real", "bytea").contains(type);
    }

    @Override
    public Value asRead(Value value) {
        Instant instant =
                family == Family.INSTANT && value instanceof Value.Str text ? Instants.parse(text.value()) : null;
        return instant == null
                ? value
                : new Value.Str(DateTimeFormatter.ISO_LOCAL_DATE_TIME.format(instant.atOffset(ZoneOffset.UTC)) + "Z");
    }

    /** JSON's null and NULL read alike, so a column that refuses the one gets the other. */
    boolean storesNullAsJson() {
        return !nullable && (type.equals("json") || type.equals("jsonb"));
    }

    /** An expression of type json, or NULL, for a value of this column. The session's time zone has to be UTC. */
    String json(String value) {
        return switch (family) {
            case INSTANT -> "to_json(replace(to_json(" + value + ") #>> '{}', '+00:00', 'Z'))";
            case PADDED_TEXT -> "to_json(" + value + "::text)";
            case MONEY -> "to_json(" + value + "::numeric)";
            default -> "to_json(" + value + ")";
        };
    }

    /** Like {@link #json}, but of type text. Whole numbers and booleans are spelled as JSON already. */
    String jsonText(String value) {
        return (family == Family.INTEGER || family == Family.BOOLEAN ? value : json(value)) + "::text";
    }

    /** Whether two of its values are equal only if they read the same. */
    boolean comparesExactly() {
        return family == Family.INTEGER
                || family == Family.UUID
                || (deterministic && (type.equals("text") || type.equals("character varying")));
    }

    Search search(Value value) {
        if (family == Family.OTHER || family == Family.MONEY) {
            return Search.SCAN;
        }
        if (value instanceof Value.Null) {
            return Search.NULL;
        }
        if (value instanceof Value.Str text) {
            return search(text.value());
        }
        boolean possible = value instanceof Value.Num number
                ? family == Family.NUMERIC
                        || (family == Family.INTEGER
                                && number.isInt()
                                && number.value().toBigInteger().bitLength() < Long.SIZE)
                : family == Family.BOOLEAN && value instanceof Value.Bool;
        return possible ? Search.TYPED : Search.NONE;
    }

    private Search search(String text) {
        boolean typed =
                switch (family) {
                    case TEXT, PADDED_TEXT, ENUM -> true;
                    case UUID -> UUID.matcher(text).matches();
                    case DATE -> isTimestamp(text + "T00:00:00");
                    case TIMESTAMP -> isTimestamp(text);
                    case INSTANT -> text.endsWith("Z") && isTimestamp(text.substring(0, text.length() - 1));
                    default -> false;
                };
        boolean special = family == Family.NUMERIC
                ? Set.of("NaN", "Infinity", "-Infinity").contains(text)
                : isTime() && FAR_TIME.matcher(text).matches();
        return typed ? Search.TYPED : special ? Search.SCAN : Search.NONE;
    }

    private static boolean isTimestamp(String text) {
        try {
            return PLAIN_TIMESTAMP.matcher(text).matches()
                    && LocalDateTime.parse(text).getYear() > 0;
        } catch (DateTimeParseException e) {
            return false;
        }
    }

    boolean isTime() {
        return family == Family.DATE || family == Family.TIMESTAMP || family == Family.INSTANT;
    }

    /**
     * Is true exactly if this column of the row {@code t} has the value.
     *
     * @param jsonb an expression for a value that calls for this search
     */
    String has(Search search, String jsonb) {
        String column = "t." + sql();
        String text = "(" + jsonb + " #>> '{}')";
        String exactly = "coalesce(" + json(column) + "::jsonb, 'null') = " + jsonb;
        return switch (search) {
            case NONE -> "false";
            case NULL -> column + " IS NULL";
            case SCAN -> exactly;
            case TYPED ->
                column + " = "
                        + switch (family) {
                            case INTEGER -> text + "::bigint";
                            case NUMERIC, BOOLEAN, UUID, DATE -> text + "::" + type;
                            case ENUM ->
                                "(SELECT label FROM unnest(enum_range(NULL::" + type
                                        + ")) AS label WHERE label::text = " + text + ")";
                            // These types can hold two spellings to be equal.
                            default -> text + "::" + type + " AND " + unestimated(exactly);
                        };
        };
    }

    /**
     * Is true if this column of the row {@code t} equals a value of its type. Given a plain equality, a planner that takes the
     * table for empty may walk all of it. With ANY, its one way is to look each value up.
     */
    String isByIndex(String value) {
        return "t." + sql() + (family == Family.OTHER ? " = " + value : " = ANY (ARRAY [" + value + "])");
    }

    /** Is true if this column of the row {@code t} has the type that the rule asks for. */
    String obeys(FieldRule rule) {
        String json = json("t." + sql());
        String typeIs = "json_typeof(" + json + ") = ";
        return switch (rule) {
            case ACTUAL, ANY -> "true";
            case INT -> "CASE WHEN " + typeIs + "'number' THEN " + json + "::text::numeric % 1 = 0 ELSE false END";
            default -> unestimated(typeIs + "'" + jsonType(rule) + "'");
        };
    }

    /** PostgreSQL's name for the JSON type that the rule asks for, or null if any will do. */
    static @Nullable String jsonType(FieldRule rule) {
        return switch (rule) {
            case ACTUAL, ANY -> null;
            case STRING -> "string";
            case NUMBER, INT -> "number";
            case BOOL -> "boolean";
            case LIST -> "array";
            case OBJECT -> "object";
        };
    }

    /** Hides a condition from the planner, which expects an equality to be rare and would sort the table to find one row. */
    static String unestimated(String condition) {
        return "CASE WHEN " + condition + " THEN true ELSE false END";
    }

    /** What a field is read as on its way into this column. Read as a plain timestamp, it would lose its offset. */
    String inputType() {
        return switch (family) {
            case TIMESTAMP -> "timestamptz";
            case MONEY -> "numeric";
            default -> type;
        };
    }

    /** PostgreSQL would also take "today", and guess at "01/02/03". */
    void checkWritable(Value value) {
        if (isTime()
                && !(value instanceof Value.Null)
                && !(value instanceof Value.Str text
                        && ISO_TIME.matcher(text.value()).matches())) {
            throw new Failure("the column " + name + " needs an ISO 8601 string such as \"2024-12-31T23:59:00Z\", not "
                    + Json.excerpt(value)
                    + (value instanceof Value.Num ? "; format_time makes one from milliseconds" : ""));
        }
    }
}
