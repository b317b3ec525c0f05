package io.klaimflow.lang.eval;

import io.klaimflow.lang.value.Failure;
import io.klaimflow.lang.value.Json;
import java.time.format.DateTimeFormatter;
import java.time.format.DateTimeFormatterBuilder;
import java.time.format.ResolverStyle;
import java.time.temporal.ChronoField;
import java.util.Locale;
import java.util.Optional;

/** The patterns of {@code format_time} and {@code parse_time}, which are those of {@code java.time}. */
public final class TimePatterns {
    private static final int MAX_CHARS = 1_000;

    /** A letter that other languages use for something else. Here it gives the right date on some days, and so passes a test. */
    public record Mistake(String what, String remedy) {}

    private TimePatterns() {}

    public static Optional<Mistake> mistake(String pattern) {
        String letters = pattern.replaceAll("'[^']*+'?", "");
        if (letters.contains("Y") && !letters.contains("w")) {
            return Optional.of(new Mistake("`Y` is the year that a week belongs to", "write `y` for the year"));
        } else if (letters.contains("D") && letters.contains("M")) {
            return Optional.of(new Mistake("`D` is the day of the year", "write `d` for the day of the month"));
        }
        return Optional.empty();
    }

    /** It parses strictly, so that 30 February is no date. */
    static DateTimeFormatter formatter(Arguments call, int position) {
        String pattern = call.string(position);
        if (pattern.length() > MAX_CHARS) {
            throw call.wrong(position, "a pattern within the limit of 1,000 characters");
        }
        mistake(pattern).ifPresent(mistake -> {
            throw new Failure("in the pattern " + Json.excerpt(call.value(position)) + ", " + mistake.what() + "; "
                    + mistake.remedy());
        });
        try {
            return new DateTimeFormatterBuilder()
                    .parseCaseInsensitive()
                    .appendPattern(pattern)
                    .parseDefaulting(ChronoField.ERA, 1)
                    .toFormatter(Locale.US)
                    .withResolverStyle(ResolverStyle.STRICT);
        } catch (RuntimeException e) {
            throw refusal(call, position);
        }
    }

    static Failure refusal(Arguments call, int position) {
        return call.wrong(position, "a java.time pattern, like \"yyyy-MM-dd'T'HH:mm\"");
    }
}
