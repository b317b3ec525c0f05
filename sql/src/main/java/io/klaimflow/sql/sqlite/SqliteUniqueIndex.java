package io.klaimflow.sql.sqlite;

import io.klaimflow.sql.dialect.Identifiers;
import io.klaimflow.sql.dialect.Session;
import io.klaimflow.sql.dialect.Sql;
import io.klaimflow.sql.usertable.TableDefinition;
import java.util.ArrayList;
import java.util.List;
import java.util.regex.MatchResult;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * A unique index as a condition that finds the rows with which a trigger's {@code NEW} conflicts, and that the index can serve.
 *
 * @param condition names the table's columns without a prefix
 * @param columns those that it reads
 */
record SqliteUniqueIndex(String condition, List<SqliteColumn> columns) {
    private static final Pattern TOKEN = Pattern.compile(
            "(?s)'(?:[^']|'')*+'|\"(?:[^\"]|\"\")*+\"|`(?:[^`]|``)*+`|\\[[^]]*+]|--[^\\n]*+|/\\*.*?\\*/|[\\w$\\P{ASCII}]++|.");

    /** @param column null for an expression */
    private record Part(@Nullable String column, String collation) {}

    /** The row's place counts as one too. */
    static List<SqliteUniqueIndex> of(Session session, TableDefinition<SqliteColumn> table) {
        List<SqliteUniqueIndex> all = new ArrayList<>();
        all.add(new SqliteUniqueIndex(
                Sql.join(table.order(), " AND ", column -> column.sql() + " = NEW." + column.sql()), table.order()));
        for (String name :
                session.strings("SELECT name FROM pragma_index_list(?) WHERE \"unique\" ORDER BY name", table.name())) {
            all.add(of(
                    table,
                    session.list(
                            "SELECT name, coll FROM pragma_index_xinfo(?) WHERE key ORDER BY seqno",
                            row -> new Part(row.getString(1), row.getString(2)),
                            name),
                    session.strings(
                            "SELECT sql FROM sqlite_master WHERE type = 'index' AND name = ? AND sql IS NOT NULL",
                            name)));
        }
        return all;
    }

    /** @param definition empty for the index of a constraint, which has neither expressions nor a WHERE */
    private static SqliteUniqueIndex of(
            TableDefinition<SqliteColumn> table, List<Part> parts, List<String> definition) {
        List<List<String>> terms = definition.isEmpty() ? List.of() : split(definition.get(0));
        List<SqliteColumn> columns = table.columns().stream()
                .filter(column -> parts.stream().anyMatch(part -> column.name().equals(part.column()))
                        || terms.stream().flatMap(List::stream).anyMatch(token -> token.replaceAll(
                                        "^[\"`\\[]|[\"`\\]]$", "")
                                .replace("\"\"", "\"")
                                .equalsIgnoreCase(column.name())))
                .toList();
        List<String> conditions = new ArrayList<>();
        for (int i = 0; i < parts.size(); i++) {
            String column = parts.get(i).column();
            String term = column != null
                    ? Identifiers.quote(column)
                    : "(" + String.join("", terms.get(i)).replaceFirst("(?i)\\b(ASC|DESC)\\s*$", "") + ")";
            String given = column != null
                    ? "NEW." + term
                    : "(SELECT " + term + " FROM (SELECT NULL"
                            + Sql.join(columns, "", used -> ", NEW." + used.sql() + " AS " + used.sql()) + "))";
            conditions.add(term + " = " + given + " COLLATE "
                    + Identifiers.quote(parts.get(i).collation()));
        }
        String where = terms.isEmpty()
                ? ""
                : String.join("", terms.get(terms.size() - 1)).replaceFirst("(?i)^\\s*WHERE", "");
        if (!where.isBlank()) {
            conditions.add("(" + where + ")");
        }
        return new SqliteUniqueIndex(String.join(" AND ", conditions), columns);
    }

    /** The tokens of each term of a CREATE INDEX, and then those after its list. No pragma gives an expression or a WHERE. */
    private static List<List<String>> split(String sql) {
        List<List<String>> terms = new ArrayList<>();
        int depth = 0;
        boolean isPastList = false;
        for (String token : TOKEN.matcher(sql).results().map(MatchResult::group).toList()) {
            depth += token.equals("(") ? 1 : token.equals(")") ? -1 : 0;
            boolean opens = terms.isEmpty() && token.equals("(");
            boolean closes = depth == 0 && token.equals(")");
            if (!isPastList && (opens || closes || (depth == 1 && token.equals(",")))) {
                terms.add(new ArrayList<>());
                isPastList = closes;
            } else if (!terms.isEmpty()) {
                terms.get(terms.size() - 1).add(token.startsWith("--") || token.startsWith("/*") ? " " : token);
            }
        }
        return terms;
    }
}
