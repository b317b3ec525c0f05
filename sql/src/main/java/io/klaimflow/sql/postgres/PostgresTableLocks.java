package io.klaimflow.sql.postgres;

import io.klaimflow.sql.dialect.Session;
import io.klaimflow.sql.dialect.Sql;
import java.util.ArrayList;
import java.util.List;

/**
 * Locks several tables for a change of the schema, and never makes one of their writers the victim of a deadlock. A writer
 * that holds one of the tables and wants another looks for a deadlock after {@code deadlock_timeout}. So this lets go of all
 * of them in half that time, and tries again.
 */
final class PostgresTableLocks {
    private static final String SCRIPT = """
            DECLARE
              usual text := current_setting('lock_timeout');
              give_up timestamptz := clock_timestamp() + usual::interval;
              deadline timestamptz;
              statement text;
            BEGIN
              LOOP
                deadline := clock_timestamp() + current_setting('deadlock_timeout')::interval / 2;
                BEGIN
                  FOREACH statement IN ARRAY ARRAY[%s]::text[] LOOP
                    PERFORM set_config('lock_timeout',
                      greatest(1, 1000 * extract(epoch FROM least(deadline, give_up) - clock_timestamp()))::integer::text, true);
                    EXECUTE statement;
                  END LOOP;
                  EXIT;
                EXCEPTION WHEN lock_not_available THEN
                  IF clock_timestamp() >= give_up THEN RAISE; END IF;
                END;
              END LOOP;
              PERFORM set_config('lock_timeout', usual, true);
            END""";

    private final List<String> statements = new ArrayList<>();

    void keepAllOut(String table) {
        statements.add("LOCK TABLE " + table);
    }

    void keepWritersOut(String table) {
        statements.add("LOCK TABLE " + table + " IN SHARE ROW EXCLUSIVE MODE");
    }

    void take(Session session) {
        session.execute("DO "
                + PostgresCaptureFunctions.dollarQuoted(
                        SCRIPT.formatted(Sql.join(statements, ", ", PostgresDialect::literal))));
    }
}
