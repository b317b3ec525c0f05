package io.klaimflow.sql.postgres;

import io.klaimflow.lang.value.Json;
import io.klaimflow.lang.value.Value;
import io.klaimflow.runtime.store.Capture;
import io.klaimflow.sql.dialect.Identifiers;
import io.klaimflow.sql.dialect.Sql;
import io.klaimflow.sql.usertable.ColumnMapping;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;

/**
 * The functions behind a capture's triggers. They pass a row around as an array of its listed columns' JSON, with NULL for a column that
 * cannot be read. Nothing that happens to the table's columns makes them fail.
 *
 * @param schema quoted
 */
record PostgresCaptureFunctions(String schema, Capture capture, ColumnMapping<PostgresColumn> mapping) {
    /** The first statement fails once a column is gone, or has another type than when this session planned it. */
    private static final String FIELDS = """
            DECLARE
              fields text[] := '{}';
              field text;
              listed record;
            BEGIN
              RETURN ARRAY [%1$s];
            EXCEPTION WHEN OTHERS THEN
              FOR listed IN SELECT * FROM unnest(ARRAY [%2$s], ARRAY [%3$s]) AS l (name, expression) LOOP
                field := NULL;
                IF EXISTS (SELECT FROM pg_attribute JOIN pg_type t ON typrelid = attrelid WHERE t.oid = pg_typeof(r) AND attname = listed.name) THEN
                  BEGIN
                    EXECUTE 'SELECT ' || listed.expression INTO field USING r;
                  EXCEPTION WHEN OTHERS THEN
                    NULL;
                  END;
                END IF;
                fields := array_append(fields, field);
              END LOOP;
              RETURN fields;
            END""";

    private static final String ADD = """
            DECLARE
              names text := %2$s;
            BEGIN
              IF array_position(fields, NULL) IS NOT NULL THEN
                names := (SELECT json_agg(CASE WHEN fields[place] IS NOT NULL THEN name END ORDER BY place)
                  FROM json_array_elements(names::json) WITH ORDINALITY AS n (name, place));
              END IF;
              INSERT INTO %1$s (tuple, columns) VALUES ('["' || op || '",' || array_to_string(fields, ',', 'null') || ']', names);
            END""";

    /**
     * Counts the statements that are writing to the table, one inside another. {@code pg_trigger_depth} misses those in plain functions. */
    private static final String NESTING = """
            DECLARE
              open integer := coalesce(nullif(current_setting('klaim.%1$s_open', true), ''), '0')::integer
                + CASE TG_WHEN WHEN 'BEFORE' THEN 1 ELSE -1 END;
            BEGIN
              PERFORM set_config('klaim.%1$s_open', open::text, true);
              IF open = 0 AND pg_trigger_depth() = 1 THEN
                PERFORM set_config('klaim.%1$s', '', true);
              END IF;
              RETURN NULL;
            END""";

    /**
     * Row triggers fire when their statement has ended. If a trigger or function of the user's has written to the table by then, its changes
     * are in the inbox before the ones that they follow. The setting tells of that, and the row is then read again, so that a key's last
     * tuple is never stale.
     */
    private static final String TRIGGER = """
            DECLARE
              was text[];
              becomes text[];
              again text[];
              moves boolean;
              depth integer := pg_trigger_depth() + coalesce(nullif(current_setting('klaim.%1$s_open', true), ''), '0')::integer;
              deepest integer := coalesce(nullif(current_setting('klaim.%1$s', true), ''), '0');
            BEGIN
              IF TG_OP = 'TRUNCATE' THEN
                BEGIN
                  EXECUTE 'SELECT count(' || %2$s || '_add(''delete'', ' || %2$s || '_fields(t.*))) FROM ONLY ' || TG_RELID::regclass || ' AS t';
                  IF current_setting('transaction_isolation') IN ('repeatable read', 'serializable') THEN
                    INSERT INTO %4$s (tuple, fault) VALUES ('["truncate"]',
                      'the table was truncated under an earlier snapshot, so the deletes of rows that had come since are missing');
                  END IF;
                EXCEPTION WHEN insufficient_privilege THEN
                  INSERT INTO %4$s (tuple, fault) VALUES ('["truncate"]', 'the table was truncated, and the deletes are missing: ' || SQLERRM);
                END;
                RETURN NULL;
              END IF;
              IF TG_OP <> 'INSERT' THEN
                was := %3$s_fields(OLD);
              END IF;
              IF TG_OP <> 'DELETE' THEN
                becomes := %3$s_fields(NEW);
              END IF;
              IF was = becomes AND array_position(was, NULL) IS NULL THEN
                RETURN NULL;
              END IF;
              moves := TG_OP <> 'UPDATE' OR %5$s <> %6$s;
              IF depth > deepest THEN
                PERFORM set_config('klaim.%1$s', depth::text, true);
              ELSIF depth < deepest AND %6$s <> '{}' AND array_position(%6$s, 'null') IS NULL THEN
                DECLARE
                  lookup text := 'SELECT ' || %2$s || '_fields(t.*) FROM ONLY ' || TG_RELID::regclass || %7$s;
                BEGIN
                  IF was IS NOT NULL AND moves THEN
                    EXECUTE lookup INTO again USING OLD;
                  END IF;
                  IF becomes IS NOT NULL THEN
                    EXECUTE lookup INTO becomes USING NEW;
                  END IF;
                EXCEPTION WHEN OTHERS THEN
                  NULL;
                END;
              END IF;
              IF was IS NOT NULL AND moves THEN
                PERFORM %3$s_add('delete', was);
              END IF;
              IF again IS NOT NULL THEN
                PERFORM %3$s_add('insert', again);
              END IF;
              IF becomes IS NOT NULL THEN
                PERFORM %3$s_add(CASE WHEN moves THEN 'insert' ELSE 'update' END, becomes);
              END IF;
              RETURN NULL;
            END""";

    List<String> create() {
        String name = Identifiers.capture(capture.inbox());
        String qualified = schema + "." + name;
        List<PostgresColumn> columns = mapping.fields();
        String fields = FIELDS.formatted(
                Sql.join(columns, ",\n    ", column -> field(column, "r")),
                Sql.join(columns, ", ", column -> PostgresDialect.literal(column.name())),
                Sql.join(columns, ",\n    ", column -> PostgresDialect.literal(field(column, "($1)"))));
        String trigger = TRIGGER.formatted(
                name,
                PostgresDialect.literal(qualified),
                qualified,
                inbox(),
                key("was"),
                key("becomes"),
                PostgresDialect.literal(" AS t WHERE "
                        + Sql.join(mapping.keys(), " AND ", key -> "t." + key.sql() + " = ($1)." + key.sql())));
        return List.of(
                "CREATE FUNCTION " + name + "_fields(r anyelement) RETURNS text[] LANGUAGE plpgsql\nAS "
                        + dollarQuoted(fields),
                "CREATE FUNCTION " + name + "_add(op text, fields text[]) RETURNS void LANGUAGE plpgsql\nAS "
                        + dollarQuoted(ADD.formatted(inbox(), names())),
                // It runs with its owner's rights, so that the table's writers need none on the inbox.
                "CREATE FUNCTION " + name
                        + "() RETURNS trigger LANGUAGE plpgsql SECURITY DEFINER SET search_path = pg_catalog, pg_temp\n  "
                        + String.join(" ", settings("SET")) + "\nAS " + dollarQuoted(trigger),
                "CREATE FUNCTION " + name + "_nest() RETURNS trigger LANGUAGE plpgsql\nAS "
                        + dollarQuoted(NESTING.formatted(name)),
                "REVOKE ALL ON FUNCTION " + name + " FROM PUBLIC");
    }

    List<String> copyExisting() {
        List<String> statements = new ArrayList<>(settings("SET LOCAL"));
        statements.add("INSERT INTO " + inbox() + " (tuple, columns) SELECT '[\"insert\",' || array_to_string(ARRAY ["
                + Sql.join(mapping.fields(), ",\n    ", column -> field(column, "t")) + "], ',') || ']', " + names()
                + "\n  FROM " + mapping.table().sql() + " AS t ORDER BY "
                + mapping.table().orderBy());
        return statements;
    }

    private String inbox() {
        return schema + "." + Identifiers.inbox(capture.inbox());
    }

    private String names() {
        return PostgresDialect.literal(Json.writeTuple(
                capture.kind().columns().stream().<Value>map(Value.Str::new).toList()));
    }

    private static String field(PostgresColumn column, String row) {
        return "coalesce(" + column.json(row + "." + column.sql()) + "::text, 'null')";
    }

    private String key(String fields) {
        return "ARRAY ["
                + Sql.join(
                        mapping.keys(),
                        ", ",
                        key -> fields + "[" + (1 + mapping.fields().indexOf(key)) + "]") + "]::text[]";
    }

    /** Values are spelled as a look-up spells them, whatever the writer has set. A query that row security would narrow fails instead. */
    private static List<String> settings(String set) {
        return Stream.concat(
                        PostgresSession.SPELLING.stream(),
                        Stream.of(Map.entry("DateStyle", "ISO, YMD"), Map.entry("row_security", "off")))
                .map(setting -> set + " " + setting.getKey() + " = '" + setting.getValue() + "'")
                .toList();
    }

    static String dollarQuoted(String text) {
        String quote = Stream.iterate("$body$", tag -> "$_" + tag.substring(1))
                .filter(tag -> !text.contains(tag))
                .findFirst()
                .orElseThrow();
        return quote + text + quote;
    }
}
