package io.klaimflow.lang.eval;

import io.klaimflow.lang.value.Value;
import java.math.RoundingMode;
import java.time.DateTimeException;
import java.time.Instant;
import java.time.LocalDateTime;
import java.time.ZoneId;
import java.time.ZoneOffset;
import java.time.ZonedDateTime;
import java.time.chrono.IsoChronology;
import java.time.format.DateTimeFormatter;
import java.time.format.DateTimeFormatterBuilder;
import java.time.format.ResolverStyle;
import java.time.temporal.ChronoField;
import java.time.temporal.TemporalAccessor;
import java.time.temporal.TemporalQueries;
import java.util.Locale;
import java.util.Objects;

/** Times as text and as milliseconds. Neither the JVM's zone nor its locale has a say. */
final class TimeFunctions {
    private static final int MAX_PATTERN_CHARS = 1_000;

    private static final DateTimeFormatter ISO_8601 = new DateTimeFormatterBuilder()
            .parseCaseInsensitive()
            .append(DateTimeFormatter.ISO_LOCAL_DATE)
            .optionalStart()
            .appendLiteral('T')
            .append(DateTimeFormatter.ISO_LOCAL_TIME)
            .optionalStart()
            .parseLenient()
            .appendOffset("+HH", "Z")
            .optionalEnd()
            .optionalEnd()
            .parseDefaulting(ChronoField.HOUR_OF_DAY, 0)
            .toFormatter(Locale.ROOT)
            .withChronology(IsoChronology.INSTANCE)
            .withResolverStyle(ResolverStyle.STRICT);

    private TimeFunctions() {}

    static Value time(Arguments call) {
        try {
            TemporalAccessor parsed = ISO_8601.parse(call.string(0).replace(' ', 'T'));
            ZoneOffset offset = Objects.requireNonNullElse(parsed.query(TemporalQueries.offset()), ZoneOffset.UTC);
            return Value.Num.of(LocalDateTime.from(parsed).toInstant(offset).toEpochMilli());
        } catch (DateTimeException | ArithmeticException e) {
            throw call.wrong(0, "an ISO 8601 date or time, like \"2025-03-01\" or \"2025-03-01T12:30:00+01:00\"");
        }
    }

    static Value format(Arguments call) {
        ZonedDateTime time = instant(call).atZone(zone(call));
        String pattern = call.string(1);
        if (pattern.length() > MAX_PATTERN_CHARS) {
            throw call.wrong(1, "a pattern within the limit of 1,000 characters");
        }
        try {
            return new Value.Str(DateTimeFormatter.ofPattern(pattern, Locale.US).format(time));
        } catch (RuntimeException e) {
            // Beside the documented exceptions, some uses of the pad letter end in a ClassCastException.
            throw call.wrong(1, "a java.time pattern, like \"yyyy-MM-dd'T'HH:mm\"");
        }
    }

    private static Instant instant(Arguments call) {
        try {
            return Instant.ofEpochMilli(
                    call.number(0).setScale(0, RoundingMode.FLOOR).longValueExact());
        } catch (ArithmeticException e) {
            throw call.wrong(0, "milliseconds that fit in 64 bits");
        }
    }

    private static ZoneId zone(Arguments call) {
        try {
            return ZoneId.of(call.string(2));
        } catch (DateTimeException e) {
            throw call.wrong(2, "a time zone, like \"UTC\" or \"Europe/Copenhagen\"");
        }
    }
}
