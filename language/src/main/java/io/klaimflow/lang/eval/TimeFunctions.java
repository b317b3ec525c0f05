package io.klaimflow.lang.eval;

import io.klaimflow.lang.code.Schedule;
import io.klaimflow.lang.value.Failure;
import io.klaimflow.lang.value.Json;
import io.klaimflow.lang.value.Value;
import java.math.RoundingMode;
import java.time.DateTimeException;
import java.time.Duration;
import java.time.Instant;
import java.time.LocalDate;
import java.time.LocalTime;
import java.time.Period;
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
import java.util.List;
import java.util.Locale;
import java.util.Objects;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** Times as text and as milliseconds. Neither the JVM's zone nor its locale has a say. */
final class TimeFunctions {
    /** Years to days go by the calendar, and what follows the T by the clock. */
    private static final Pattern PERIOD = Pattern.compile("(?i)([-+]?P)(?=.)([^T]+)?(T.+)?");

    private static final List<ChronoField> TIME_OF_DAY = List.of(
            ChronoField.AMPM_OF_DAY,
            ChronoField.HOUR_OF_AMPM,
            ChronoField.HOUR_OF_DAY,
            ChronoField.MINUTE_OF_HOUR,
            ChronoField.SECOND_OF_MINUTE);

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
        ZoneId zone = call.values().size() > 1 ? zone(call, 1) : ZoneOffset.UTC;
        try {
            return millis(ISO_8601.parse(call.string(0).replace(' ', 'T')), zone);
        } catch (DateTimeException | ArithmeticException e) {
            throw call.wrong(0, "an ISO 8601 date or time, like \"2025-03-01\" or \"2025-03-01T12:30:00+01:00\"");
        }
    }

    static Value parse(Arguments call) {
        String text = call.string(0);
        DateTimeFormatter formatter = TimePatterns.formatter(call, 1);
        ZoneId zone = zone(call, 2);
        TemporalAccessor parsed;
        try {
            parsed = formatter.parse(text);
        } catch (DateTimeException e) {
            throw call.wrong(0, "a time that is written as " + Json.excerpt(call.value(1)));
        }
        if (parsed.query(TemporalQueries.localDate()) == null
                || (parsed.query(TemporalQueries.localTime()) == null
                        && TIME_OF_DAY.stream().anyMatch(parsed::isSupported))) {
            throw call.wrong(1, "a pattern with year, month and day, and for a time of day `H`, or `h` and `a`");
        }
        try {
            return millis(parsed, zone);
        } catch (DateTimeException | ArithmeticException e) {
            throw call.wrong(0, "a time whose milliseconds fit in 64 bits");
        }
    }

    /** A time that the zone skips moves forward, and one that it repeats is the first. */
    private static Value millis(TemporalAccessor parsed, ZoneId otherwise) {
        ZoneId zone = Stream.of(
                        parsed.query(TemporalQueries.offset()), parsed.query(TemporalQueries.zoneId()), otherwise)
                .filter(Objects::nonNull)
                .findFirst()
                .orElseThrow();
        LocalTime time = Objects.requireNonNullElse(parsed.query(TemporalQueries.localTime()), LocalTime.MIDNIGHT);
        return millis(ZonedDateTime.of(LocalDate.from(parsed), time, zone));
    }

    private static Value millis(ZonedDateTime time) {
        return Value.Num.of(time.toInstant().toEpochMilli());
    }

    static Value format(Arguments call) {
        ZonedDateTime time = instant(call, 0).atZone(zone(call, 2));
        DateTimeFormatter formatter = TimePatterns.formatter(call, 1);
        try {
            return new Value.Str(formatter.format(time));
        } catch (RuntimeException e) {
            // Beside the documented exceptions, some uses of the pad letter end in a ClassCastException.
            throw TimePatterns.refusal(call, 1);
        }
    }

    static Value add(Arguments call) {
        ZonedDateTime time = instant(call, 0).atZone(zone(call, 2));
        Matcher parts = PERIOD.matcher(call.string(1));
        try {
            if (parts.matches()) {
                Period days = parts.group(2) == null ? Period.ZERO : Period.parse(parts.group(1) + parts.group(2));
                Duration rest =
                        parts.group(3) == null ? Duration.ZERO : Duration.parse(parts.group(1) + parts.group(3));
                return millis(time.plus(days).plus(rest));
            }
        } catch (DateTimeException | ArithmeticException e) {
            // It is refused like any other text.
        }
        throw call.wrong(1, "an ISO 8601 period that leads to a time, like \"P1M\", \"-P2W\" or \"P1DT12H\"");
    }

    static Value nextTick(Arguments call) {
        String cron = call.string(0);
        ZoneId zone = zone(call, 1);
        long after = instant(call, 2).toEpochMilli();
        try {
            return Value.Num.of(Schedule.of(cron, zone.getId())
                    .nextAfter(after)
                    .orElseThrow(() -> new Failure("it has no further tick")));
        } catch (Failure refused) {
            throw new Failure("`next_tick` needs a schedule: " + refused.reason());
        }
    }

    private static Instant instant(Arguments call, int position) {
        try {
            return Instant.ofEpochMilli(
                    call.number(position).setScale(0, RoundingMode.FLOOR).longValueExact());
        } catch (ArithmeticException e) {
            throw call.wrong(position, "milliseconds that fit in 64 bits");
        }
    }

    private static ZoneId zone(Arguments call, int position) {
        try {
            return ZoneId.of(call.string(position));
        } catch (DateTimeException e) {
            throw call.wrong(position, "a time zone, like \"UTC\" or \"Europe/Copenhagen\"");
        }
    }
}
