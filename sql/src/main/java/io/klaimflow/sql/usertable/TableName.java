package io.klaimflow.sql.usertable;

import io.klaimflow.lang.syntax.Report;
import io.klaimflow.lang.syntax.Spelling;
import io.klaimflow.sql.dialect.Session;
import java.util.Collection;
import java.util.List;
import java.util.Locale;
import org.jspecify.annotations.Nullable;

/** A table's name as a user wrote it: {@code orders}, {@code sales.Orders} or {@code "a.b"."c"}. */
public record TableName(@Nullable Part schema, Part table) {
    private static final String PART = "(\"(?:[^\"]|\"\")++\"|[^\".]++)";
    private static final java.util.regex.Pattern NAME = java.util.regex.Pattern.compile("(?:" + PART + "\\.)?" + PART);

    public record Part(String text, boolean quoted) {
        private static Part parse(String part) {
            return part.startsWith("\"")
                    ? new Part(part.substring(1, part.length() - 1).replace("\"\"", "\""), true)
                    : new Part(part, false);
        }

        /**
         * The name that is spelled exactly so. Failing that, and without quotes, the one in lower case, or else the only one that differs only in case.
         *
         * @param owner and {@code kind} make the refusal, as in "the table orders" has no "column"
         */
        public String among(Collection<String> names, Session session, String owner, String kind) {
            if (names.contains(text)) {
                return text;
            }
            List<String> alike = names.stream()
                    .filter(name -> !quoted && name.equalsIgnoreCase(text))
                    .toList();
            if (alike.contains(text.toLowerCase(Locale.ROOT))) {
                return text.toLowerCase(Locale.ROOT);
            }
            if (alike.size() == 1) {
                return alike.get(0);
            }
            throw session.refusal(owner + " has no " + kind + " " + Report.quote(text) + "; "
                    + Spelling.hint(text, names, "create it, or correct the name"));
        }
    }

    public static TableName parse(String name, Session session) {
        java.util.regex.Matcher parts = NAME.matcher(name);
        if (!parts.matches()) {
            throw session.refusal(
                    "'" + name
                            + "' cannot name a table: write table or schema.table, with double quotes around a part that has a dot");
        }
        Part table = Part.parse(parts.group(2));
        if (table.text().toLowerCase(Locale.ROOT).startsWith("klaim_")) {
            throw session.refusal(
                    "'" + name + "' cannot be used: tables whose names start with klaim_ are Klaimflow's own");
        }
        return new TableName(parts.group(1) == null ? null : Part.parse(parts.group(1)), table);
    }
}
