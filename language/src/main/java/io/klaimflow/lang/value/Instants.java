package io.klaimflow.lang.value;

import java.time.DateTimeException;
import java.time.Instant;
import java.time.LocalDateTime;
import java.time.ZoneOffset;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** The strings that are ISO 8601 times with a zone, such as {@code 2024-02-29T23:30:00.25+01:00}. */
public final class Instants {
    private static final Pattern TIME = Pattern.compile(
            "(\\d{4}-\\d\\d-\\d\\dT\\d\\d:\\d\\d(?::\\d\\d(?:\\.\\d{1,9})?)?)(Z|[+-]\\d\\d(?::?\\d\\d)?)");
    private static final int DATE_CHARS = 10;

    private Instants() {}

    /** Null for any other string. */
    public static @Nullable Instant parse(String text) {
        if (!text.startsWith("T", DATE_CHARS)) {
            return null;
        }
        Matcher parts = TIME.matcher(text);
        try {
            return parts.matches()
                    ? LocalDateTime.parse(parts.group(1)).toInstant(ZoneOffset.of(parts.group(2)))
                    : null;
        } catch (DateTimeException noSuchTime) {
            return null;
        }
    }
}
