package io.klaimflow.runtime.store;

import io.klaimflow.runtime.model.Space;
import io.klaimflow.runtime.model.UserTable;
import java.util.List;

/**
 * Triggers that copy a user's table's new and changed rows into a space of the same database, their columns as the fields.
 *
 * @param table spelled as in {@link UserTable}
 * @param existingRows whether the rows that are there already are copied too
 */
public record Capture(String table, Space space, boolean existingRows) {
    /**
     * @param columns in the order of the fields
     * @param statements to be run in one transaction. They replace an earlier capture of the table into the space.
     */
    public record Script(List<String> columns, List<String> statements) {
        /** As a database's own client runs it. */
        public String text() {
            return "BEGIN;\n" + String.join(";\n", statements) + ";\nCOMMIT;\n";
        }
    }
}
