package io.klaimflow.sql.postgres;

import io.klaimflow.runtime.store.Capture;
import io.klaimflow.sql.dialect.Dialect;
import io.klaimflow.sql.dialect.Identifiers;
import io.klaimflow.sql.dialect.Session;
import io.klaimflow.sql.dialect.Sql;
import io.klaimflow.sql.usertable.TableDefinition;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;

/** A {@link Capture} in PostgreSQL. */
final class PostgresCapture {
    /**
     * Columns are taken from the row's JSON, so that renaming or dropping one does not make the table's writers fail. Such a
     * row is kept whole, as one field.
     */
    private static final String BODY = """

        DECLARE
          r jsonb := to_jsonb(NEW);
        BEGIN
          IF TG_OP = 'INSERT' OR r <> to_jsonb(OLD) THEN
            INSERT INTO %s (tuple)
            SELECT CASE WHEN r ?& ARRAY [%s] THEN %s ELSE jsonb_build_array(r) END;
          END IF;
          RETURN NULL;
        END""";

    private PostgresCapture() {}

    static Capture.Script script(Session session, Capture capture, Dialect dialect) {
        TableDefinition<PostgresColumn> table = PostgresCatalog.layout(session, capture.table());
        table.checkCapturable(session);
        String schema = Identifiers.quote(dialect.schemaOf(session));
        String space = schema + "." + Identifiers.quotedTable(capture.space());
        String name = Identifiers.part("capture", capture.space(), table.sql());
        String function = schema + "." + name + "()";
        String tuple = "to_jsonb(ARRAY [" + Sql.join(table.columns(), ", ", PostgresCapture::field) + "])";
        String body = BODY.formatted(
                space, Sql.join(table.columns(), ", ", column -> PostgresDialect.literal(column.name())), tuple);

        List<String> statements = new ArrayList<>();
        statements.add("DROP FUNCTION IF EXISTS " + function + " CASCADE");
        statements.add("SET LOCAL search_path = " + schema);
        statements.add(PostgresDialect.spaceTable(capture.space()));
        // It runs with its owner's rights, so that the table's writers need none on the space.
        statements.add("CREATE FUNCTION " + function
                + " RETURNS trigger LANGUAGE plpgsql SECURITY DEFINER\n  SET search_path = pg_catalog, pg_temp "
                + String.join(" ", spelling("SET")) + "\nAS " + dollarQuoted(body));
        statements.add("REVOKE ALL ON FUNCTION " + function + " FROM PUBLIC");
        statements.add("CREATE TRIGGER " + name + " AFTER INSERT OR UPDATE ON " + table.sql()
                + "\n  FOR EACH ROW EXECUTE FUNCTION " + function);
        if (capture.existingRows()) {
            // Making the trigger has locked writers out, so no row is missed or copied twice.
            statements.addAll(spelling("SET LOCAL"));
            statements.add("INSERT INTO " + space + " (tuple) SELECT " + tuple
                    + "\n  FROM (SELECT to_jsonb(t.*) AS r FROM " + table.sql() + " AS t ORDER BY "
                    + table.orderBy() + ") AS existing");
        }
        return new Capture.Script(table.columnNames(), statements);
    }

    private static String field(PostgresColumn column) {
        String name = PostgresDialect.literal(column.name());
        return column.respelled() ? column.json("(r ->> " + name + ")::" + column.type()) + "::jsonb" : "r -> " + name;
    }

    private static List<String> spelling(String set) {
        return PostgresSession.SPELLING.stream()
                .map(setting -> set + " " + setting.getKey() + " = '" + setting.getValue() + "'")
                .toList();
    }

    private static String dollarQuoted(String text) {
        String quote = Stream.iterate("$body$", tag -> "$_" + tag.substring(1))
                .filter(tag -> !text.contains(tag))
                .findFirst()
                .orElseThrow();
        return quote + text + quote;
    }
}
