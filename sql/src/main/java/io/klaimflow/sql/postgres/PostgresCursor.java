package io.klaimflow.sql.postgres;

import io.klaimflow.sql.usertable.Condition;
import io.klaimflow.sql.usertable.StoredRow;
import java.nio.charset.StandardCharsets;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Types;
import java.util.Arrays;
import java.util.List;
import java.util.function.Predicate;

/**
 * Streams a query's rows through a cursor on the server. Rows come in pieces of limited size, and a fetch counts pieces. So it
 * brings many small rows or a part of a large one, and its size has a limit even where large rows follow small ones.
 */
final class PostgresCursor {
    private static final int PIECE_BYTES = 4096;

    /** Few at first, since many callers want one row. */
    private static final int FIRST_PIECES = 8;

    private static final int MOST_PIECES = 2048;

    /** OFFSET keeps the server from building the row anew for each of its uses. */
    private static final String IN_PIECES =
            "SELECT octet_length(bytes), substring(bytes FROM generate_series(1, octet_length(bytes), "
                    + PIECE_BYTES + ") FOR " + PIECE_BYTES
                    + ") FROM (SELECT convert_to(%s || chr(10) || tuple, 'UTF8') AS bytes"
                    + " FROM (";

    private final Predicate<StoredRow> visitor;
    private byte[] row = new byte[0];
    private int filled;

    private PostgresCursor(Predicate<StoredRow> visitor) {
        this.visitor = visitor;
    }

    /**
     * @param query selects {@code tuple} and what {@code place} needs. Its parameters are text, of whichever type they are cast to.
     * @param place an expression for a row's place, as text without a line break
     */
    static void stream(PostgresSession session, Condition query, String place, Predicate<StoredRow> visitor) {
        PostgresCursor cursor = new PostgresCursor(visitor);
        String sql = IN_PIECES.formatted(place) + query.sql() + " OFFSET 0) AS found OFFSET 0) AS whole";
        session.withCursor(sql, (name, declaration) -> {
            int pieces = FIRST_PIECES;
            boolean more = cursor.fetch(session, declaration + "; ", query.parameters(), name, pieces);
            while (more) {
                pieces = Math.min(4 * pieces, MOST_PIECES);
                more = cursor.fetch(session, "", List.of(), name, pieces);
            }
        });
    }

    /** Says whether to fetch again. The statement is not one of the session's, since the visitor may run any of those. */
    private boolean fetch(PostgresSession session, String before, List<?> parameters, String name, int pieces) {
        return session.call(() -> {
            try (PreparedStatement statement =
                    session.connection.prepareStatement(before + "FETCH " + pieces + " FROM " + name)) {
                for (int i = 0; i < parameters.size(); i++) {
                    // Cast from text on the server, a value would be converted again for each row.
                    statement.setObject(i + 1, parameters.get(i), Types.OTHER);
                }
                statement.execute();
                for (int i = before.isEmpty() ? 0 : session.cursorResults(); i > 0; i--) {
                    statement.getMoreResults();
                }
                try (ResultSet result = statement.getResultSet()) {
                    int count = 0;
                    for (; result.next(); count++) {
                        if (!add(result)) {
                            return false;
                        }
                    }
                    return count == pieces;
                }
            }
        });
    }

    private boolean add(ResultSet result) throws SQLException {
        byte[] piece = result.getBytes(2);
        if (filled == 0) {
            row = new byte[result.getInt(1)];
        }
        System.arraycopy(piece, 0, row, filled, piece.length);
        filled += piece.length;
        if (filled < row.length) {
            return true;
        }
        filled = 0;
        int end = 0;
        while (row[end] != '\n') {
            end++;
        }
        return visitor.test(new StoredRow(
                new String(row, 0, end, StandardCharsets.UTF_8), Arrays.copyOfRange(row, end + 1, row.length)));
    }
}
