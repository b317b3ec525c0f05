package io.klaimflow.sql.postgres;

import java.time.LocalDateTime;
import java.time.ZoneOffset;
import java.time.format.DateTimeFormatter;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/**
 * Finds where a string falls among the dates or the whole seconds of the years 1 to 9999, which read in their own order. It
 * goes by bisection, so the string may be any, such as "2024-02" or "2024-02-31".
 */
enum PostgresTimes {
    DAYS(86_400, "uuuu-MM-dd"),
    SECONDS(1, "uuuu-MM-dd'T'HH:mm:ss");

    private static final long FIRST = LocalDateTime.of(1, 1, 1, 0, 0).toEpochSecond(ZoneOffset.UTC);
    private static final long END = LocalDateTime.of(10_000, 1, 1, 0, 0).toEpochSecond(ZoneOffset.UTC);
    private static final String END_TEXT = "10000-01-01";

    private final long unitSeconds;
    private final DateTimeFormatter format;

    PostgresTimes(long unitSeconds, String pattern) {
        this.unitSeconds = unitSeconds;
        format = DateTimeFormatter.ofPattern(pattern);
    }

    /** No earlier time reads as this string or a greater one. A fraction or a Z may follow the seconds, so those are cut off. */
    String firstFrom(String low) {
        return first(time -> time.compareTo(low) >= 0 || low.startsWith(time));
    }

    /** From this time on, all read as greater strings. Null is an open end. */
    String firstAfter(@Nullable String high) {
        return high == null ? END_TEXT : first(time -> time.compareTo(high) > 0);
    }

    private String first(Predicate<String> isLateEnough) {
        long from = FIRST / unitSeconds;
        long to = END / unitSeconds;
        while (from < to) {
            long middle = from + (to - from) / 2;
            if (isLateEnough.test(spell(middle))) {
                to = middle;
            } else {
                from = middle + 1;
            }
        }
        return from * unitSeconds == END ? END_TEXT : spell(from);
    }

    private String spell(long units) {
        return format.format(LocalDateTime.ofEpochSecond(units * unitSeconds, 0, ZoneOffset.UTC));
    }
}
