package io.klaimflow.sql.postgres;

import io.klaimflow.sql.dialect.Session;
import io.klaimflow.sql.dialect.Sql;
import java.util.ArrayList;
import java.util.List;

/**
 * Locks several tables for a change of the schema, and never makes one of their writers the victim of a deadlock. A writer
 * that holds one of the tables and wants another looks for a deadlock after {@code deadlock_timeout}. So this lets go of all
 * of them in half that time, and tries again. Only a longer wait makes autovacuum give way, so the first lock is one that
 * nobody else minds. Each partition has to be named.
 */
final class PostgresTableLocks {
    private static final String SCRIPT = """
            DECLARE
              tables regclass[] := ARRAY[%s]::regclass[];
              modes text[] := ARRAY[%s]::text[];
              usual text := current_setting('lock_timeout');
              give_up timestamptz;
              deadline timestamptz;
              one record;
            BEGIN
              FOR one IN SELECT unnest(tables) AS name LOOP
                EXECUTE 'LOCK TABLE ONLY ' || one.name || ' IN SHARE UPDATE EXCLUSIVE MODE';
              END LOOP;
              give_up := clock_timestamp() + usual::interval;
              LOOP
                deadline := least(give_up, clock_timestamp() + current_setting('deadlock_timeout')::interval / 2);
                BEGIN
                  FOR one IN SELECT * FROM unnest(tables, modes) AS wanted (name, mode) LOOP
                    PERFORM set_config('lock_timeout',
                      greatest(1, 1000 * extract(epoch FROM deadline - clock_timestamp()))::integer::text, true);
                    EXECUTE 'LOCK TABLE ONLY ' || one.name || ' IN ' || one.mode || ' MODE';
                  END LOOP;
                  EXIT;
                EXCEPTION WHEN lock_not_available THEN
                  IF clock_timestamp() >= give_up THEN RAISE; END IF;
                END;
              END LOOP;
              PERFORM set_config('lock_timeout', usual, true);
            END""";

    private record Lock(String table, String mode) {}

    private final List<Lock> locks = new ArrayList<>();

    void keepAllOut(String table) {
        locks.add(new Lock(table, "ACCESS EXCLUSIVE"));
    }

    void keepWritersOut(String table) {
        locks.add(new Lock(table, "SHARE ROW EXCLUSIVE"));
    }

    void take(Session session) {
        session.execute("DO "
                + PostgresCaptureFunctions.dollarQuoted(SCRIPT.formatted(
                        Sql.join(locks, ", ", lock -> PostgresDialect.literal(lock.table())),
                        Sql.join(locks, ", ", lock -> PostgresDialect.literal(lock.mode())))));
    }
}
