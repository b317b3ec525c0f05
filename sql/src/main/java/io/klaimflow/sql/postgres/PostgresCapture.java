package io.klaimflow.sql.postgres;

import io.klaimflow.runtime.model.Inbox;
import io.klaimflow.runtime.model.Space;
import io.klaimflow.runtime.store.Capture;
import io.klaimflow.sql.dialect.CaptureSql;
import io.klaimflow.sql.dialect.Dialect;
import io.klaimflow.sql.dialect.Identifiers;
import io.klaimflow.sql.dialect.Session;
import io.klaimflow.sql.dialect.Sql;
import io.klaimflow.sql.usertable.ColumnMapping;
import java.util.ArrayList;
import java.util.List;

/** A {@link Capture} in PostgreSQL: which tables get triggers, and what those rest on. {@link PostgresCaptureFunctions} has their code. */
record PostgresCapture(Dialect dialect) implements CaptureSql {
    /** The table and its partitions, or the tables that inherit from it. */
    private static final String FAMILY = """
            WITH RECURSIVE family AS (
              SELECT %s::regclass::oid AS member UNION ALL SELECT inhrelid FROM pg_inherits, family WHERE inhparent = member)
            """;

    /**
     * A column's number tells it from another that got its name. Types whose values read alike count as one. A trigger that was disabled
     * and enabled again is no longer enabled always, so that shows too. A partition that was detached and attached again has another row trigger.
     */
    private static final String FACTS = """
            SELECT json_object_agg(subject, state)::text FROM (
              SELECT 'column ' || attname, attnum || ' ' || CASE WHEN typname IN ('int2', 'int4', 'int8') THEN 'integer'
                  WHEN typname IN ('text', 'varchar') THEN 'text' ELSE typname || ' ' || atttypmod END
                FROM pg_attribute JOIN pg_type t ON t.oid = atttypid WHERE attrelid = %1$s::regclass AND attname IN (%2$s)
              UNION ALL SELECT 'partition ' || relname, coalesce((SELECT oid::text FROM pg_trigger WHERE tgrelid = member AND tgname = '%3$s'), '')
              FROM family JOIN pg_class c ON c.oid = member WHERE member <> %1$s::regclass
              UNION ALL SELECT 'trigger ' || tgname || ' on ' || relname, tgenabled::text
                FROM family JOIN pg_class c ON c.oid = member JOIN pg_trigger ON tgrelid = member WHERE starts_with(tgname, '%3$s')
            ) AS facts (subject, state)""";

    private record Member(String sql, boolean hasRows, boolean isPartition) {}

    @Override
    public List<String> preamble(Session session) {
        return List.of("SET LOCAL search_path = " + Identifiers.quote(dialect.schemaOf(session)));
    }

    @Override
    public List<String> create(Session session, Capture capture, boolean existingRows) {
        ColumnMapping<PostgresColumn> mapping = mapping(session, capture);
        String table = mapping.table().sql();
        List<Member> family = family(session, mapping);
        requireStored(session, mapping);
        String name = Identifiers.capture(capture.inbox());
        PostgresCaptureFunctions functions =
                new PostgresCaptureFunctions(Identifiers.quote(dialect.schemaOf(session)), capture, mapping);
        List<String> statements = new ArrayList<>(functions.create());
        statements.add(grant(session, capture.inbox()));
        // Partitions get this trigger from their table, but one on TRUNCATE each needs for itself.
        statements.add("CREATE TRIGGER " + name + " AFTER INSERT OR UPDATE OR DELETE ON " + table
                + "\n  FOR EACH ROW EXECUTE FUNCTION " + name + "()");
        for (Member member : family) {
            // Bulk loaders and logical replication write as a replica, for which other triggers do not fire.
            String enable = "ALTER TABLE ONLY " + member.sql() + " ENABLE ALWAYS TRIGGER " + name;
            statements.add(enable);
            for (String when : mapping.keys().isEmpty() ? List.<String>of() : List.of("before", "after")) {
                statements.add("CREATE TRIGGER " + name + "_" + when + " " + when + " INSERT OR UPDATE OR DELETE ON "
                        + member.sql() + "\n  EXECUTE FUNCTION " + name + "_nest()");
                statements.add(enable + "_" + when);
            }
            if (member.hasRows()) {
                statements.add("CREATE TRIGGER " + name + "_truncate BEFORE TRUNCATE ON " + member.sql()
                        + " EXECUTE FUNCTION " + name + "()");
                statements.add(enable + "_truncate");
            }
        }
        if (existingRows) {
            if (session.hasRows("SELECT 1 WHERE row_security_active(?)", table)) {
                throw session.refusal(
                        "row security hides rows of " + mapping.table().name()
                                + " from this role, so --existing would miss them; use a role with BYPASSRLS");
            }
            // Making the trigger has locked writers out, so a snapshot from after that has no row twice and lacks none.
            statements.add("SET TRANSACTION ISOLATION LEVEL READ COMMITTED");
            statements.addAll(functions.copyExisting());
        }
        return statements;
    }

    /** Whoever runs the printed script may not be the role that runs the program. */
    private static String grant(Session session, Inbox inbox) {
        String role = session.strings("SELECT quote_ident(current_user)").get(0);
        return "DO "
                + PostgresCaptureFunctions.dollarQuoted(
                        """
                BEGIN
                  IF to_regrole(%1$s) <> to_regrole(quote_ident(current_user)) THEN
                    GRANT SELECT, INSERT, UPDATE, DELETE ON klaim_inbox, %2$s TO %3$s;
                  END IF;
                END""".formatted(PostgresDialect.literal(role), Identifiers.inbox(inbox), role));
    }

    private static ColumnMapping<PostgresColumn> mapping(Session session, Capture capture) {
        return ColumnMapping.captured(session, PostgresCatalog.layout(session, capture.table()), capture.kind());
    }

    private static List<Member> family(Session session, ColumnMapping<PostgresColumn> mapping) {
        List<Member> family = session.list(
                FAMILY.formatted("?")
                        + "SELECT format('%I.%I', nspname, relname), relkind <> 'p', relispartition AND relkind <> 'f'"
                        + " FROM family JOIN pg_class c ON c.oid = member JOIN pg_namespace n ON n.oid = relnamespace",
                row -> new Member(row.getString(1), row.getBoolean(2), row.getBoolean(3)),
                mapping.table().sql());
        for (Member member : family) {
            if (!member.isPartition() && !member.sql().equals(mapping.table().sql())) {
                throw session.refusal("the table " + mapping.table().name()
                        + " cannot be captured, since its triggers would miss the changes of " + member.sql()
                        + ", which inherits from it or is a foreign table");
            }
        }
        return family;
    }

    private static void requireStored(Session session, ColumnMapping<PostgresColumn> mapping) {
        List<String> virtual = session.strings(
                "SELECT attname FROM pg_attribute WHERE attrelid = ?::regclass AND attgenerated = 'v'",
                mapping.table().sql());
        for (PostgresColumn column : mapping.fields()) {
            if (virtual.contains(column.name())) {
                throw session.refusal(
                        "the column " + column.name() + " of " + mapping.table().name()
                                + " is virtual, so no trigger sees its value; make it STORED, or list the columns that it is computed from");
            }
        }
    }

    @Override
    public List<String> drop(Inbox inbox) {
        String name = Identifiers.capture(inbox);
        return List.of("DROP FUNCTION IF EXISTS " + name + ", " + name + "_fields, " + name + "_add, " + name
                + "_nest CASCADE");
    }

    @Override
    public List<String> dropFormer(Session session, String table, Space space) {
        return List.of("DROP FUNCTION IF EXISTS "
                + Identifiers.part(
                        "capture", space, PostgresCatalog.layout(session, table).sql()) + "() CASCADE");
    }

    @Override
    public String facts(Session session, Capture capture) {
        ColumnMapping<PostgresColumn> mapping = mapping(session, capture);
        String table = PostgresDialect.literal(mapping.table().sql());
        return FAMILY.formatted(table)
                + FACTS.formatted(
                        table,
                        Sql.join(mapping.fields(), ", ", column -> PostgresDialect.literal(column.name())),
                        Identifiers.capture(capture.inbox()));
    }

    /** Dropping a trigger shuts readers out, and making one does not. */
    @Override
    public void lock(Session session, List<Capture.Step> steps) {
        PostgresTableLocks locks = new PostgresTableLocks();
        for (Capture.Step step : steps) {
            if (step instanceof Capture.Install install) {
                followed(session, install.capture().inbox()).forEach(locks::keepAllOut);
                family(session, mapping(session, install.capture()))
                        .forEach(member -> locks.keepWritersOut(member.sql()));
            } else if (step instanceof Capture.Remove remove) {
                followed(session, remove.inbox()).forEach(locks::keepAllOut);
            } else if (step instanceof Capture.RemoveFormer former) {
                locks.keepAllOut(PostgresCatalog.layout(session, former.table()).sql());
            }
        }
        locks.take(session);
    }

    /** The tables that have the triggers of the inbox's capture now. */
    private List<String> followed(Session session, Inbox inbox) {
        return session.strings(
                "SELECT DISTINCT tgrelid::regclass::text FROM pg_trigger WHERE tgfoid = to_regproc(?)",
                Identifiers.quote(dialect.schemaOf(session)) + "." + Identifiers.capture(inbox));
    }
}
