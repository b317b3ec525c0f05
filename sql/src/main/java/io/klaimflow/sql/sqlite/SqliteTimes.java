package io.klaimflow.sql.sqlite;

import io.klaimflow.lang.value.Values;
import java.util.ArrayList;
import java.util.List;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * Finds the stored strings of a time column that read as being in a range. A space between a date and "hh:" reads as T, so one
 * day's rows lie in two runs: first those with a space, then those with a T.
 */
final class SqliteTimes {
    /** Both ends are included. */
    record Span(String low, @Nullable String high) {}

    private static final Pattern WITHIN_DAY = Pattern.compile("(?s)\\d{4}-\\d\\d-\\d\\d[ -T].*");
    private static final int DATE_CHARS = 10;
    private static final int HOURS = 24;

    private SqliteTimes() {}

    /** @param exact whether to leave out the other hours of the first and last day, which takes many spans */
    static List<Span> spans(String low, @Nullable String high, boolean exact) {
        List<Span> from = from(low);
        if (!exact) {
            return List.of(new Span(from.get(0).low(), high));
        }
        List<Span> spans = new ArrayList<>();
        for (Span upper : upTo(high)) {
            for (Span lower : from) {
                String first = isBefore(lower.low(), upper.low()) ? upper.low() : lower.low();
                String last = isBefore(lower.high(), upper.high()) ? lower.high() : upper.high();
                if (!isBefore(last, first)) {
                    spans.add(new Span(first, last));
                }
            }
        }
        return spans;
    }

    /** Null is the open end, after every string. */
    private static boolean isBefore(@Nullable String left, @Nullable String right) {
        return left != null && (right == null || Values.CODE_POINT_ORDER.compare(left, right) < 0);
    }

    private static List<Span> from(String low) {
        if (!WITHIN_DAY.matcher(low).matches()) {
            return List.of(new Span(low, null));
        }
        String day = low.substring(0, DATE_CHARS);
        return low.charAt(DATE_CHARS) == 'T'
                ? List.of(new Span(spaced(low), day + "!"), new Span(low, null))
                : List.of(new Span(day + " ", null));
    }

    private static List<Span> upTo(@Nullable String high) {
        if (high == null || !WITHIN_DAY.matcher(high).matches() || high.charAt(DATE_CHARS) != 'T') {
            return List.of(new Span("", high));
        }
        String day = high.substring(0, DATE_CHARS);
        String spaced = spaced(high);
        List<Span> spans = new ArrayList<>(List.of(new Span("", spaced)));
        // A string between two hours' runs, such as "2024-02-29 9:30", keeps its space, and so reads as earlier than
        // any T.
        String gap = spaced;
        for (int hour = 0; hour < HOURS; hour++) {
            String run = day + (hour < 10 ? " 0" : " ") + hour;
            if (isBefore(gap, run + ":")) {
                spans.add(new Span(gap, run + ":"));
            }
            gap = isBefore(gap, run + ";") ? run + ";" : gap;
        }
        spans.add(new Span(gap, high));
        return spans;
    }

    private static String spaced(String time) {
        return time.substring(0, DATE_CHARS) + " " + time.substring(DATE_CHARS + 1);
    }
}
