package io.klaimflow.sql.usertable;

import io.klaimflow.lang.value.Hashes;
import io.klaimflow.runtime.store.UserRows.Found;
import java.util.Arrays;
import java.util.HexFormat;
import org.jspecify.annotations.Nullable;

/**
 * A row of a view, which has no identity but its values.
 *
 * @param copy how many equal rows come before it
 */
record ViewRow(StoredRow stored, int copy) {
    private static final int HASH_BYTES = 12;

    /**
     * What finds a view's row again.
     *
     * @param alone whether no other row had its place. If so, the row in that place is this one, however it has changed.
     * @param content its copy's number and a hash of its tuple
     */
    record Position(boolean alone, String content, String place) {
        static Position parse(String text) {
            int colon = text.indexOf(':');
            return new Position(text.charAt(0) == '!', text.substring(1, colon), text.substring(colon + 1));
        }

        String identity() {
            return content + ":" + place;
        }

        String text() {
            return (alone ? "!" : "+") + identity();
        }
    }

    static ViewRow after(@Nullable ViewRow previous, StoredRow row) {
        return new ViewRow(row, previous != null && previous.equalsRow(row) ? previous.copy + 1 : 0);
    }

    boolean equalsRow(StoredRow other) {
        return stored.place().equals(other.place()) && Arrays.equals(stored.tuple(), other.tuple());
    }

    String content() {
        return copy + "." + HexFormat.of().formatHex(Hashes.sha256().digest(stored.tuple()), 0, HASH_BYTES);
    }

    Found found(boolean alone) {
        return stored.found(new Position(alone, content(), stored.place()).text());
    }
}
