package io.klaimflow.sql.usertable;

import io.klaimflow.lang.value.Failure;
import io.klaimflow.lang.value.Json;
import io.klaimflow.lang.value.Pattern;
import io.klaimflow.runtime.store.UserRows.Found;
import java.util.List;
import java.util.function.Predicate;

/**
 * A row of a user's table or view, as the database gave it.
 *
 * @param place storable text for the values that order it
 * @param tuple JSON in UTF-8
 */
@SuppressWarnings("ArrayRecordComponent") // These are never compared.
public record StoredRow(String place, byte[] tuple) {
    public Found found(String position) {
        try {
            return new Found(position, Json.parseTuple(tuple, 0, tuple.length), null);
        } catch (Failure e) {
            return new Found(position, List.of(), e.reason());
        }
    }

    /** Shows the visitor a row that matches or cannot be read, and says whether to go on. */
    static boolean offer(Found row, Pattern pattern, Predicate<Found> visitor) {
        return (row.unreadable() == null && !pattern.matches(row.tuple())) || visitor.test(row);
    }
}
