package io.klaimflow.connectors.http;

import java.math.BigDecimal;
import java.math.RoundingMode;
import java.time.DateTimeException;
import java.time.Duration;
import java.time.Instant;
import java.time.ZoneOffset;
import java.time.format.DateTimeFormatter;
import java.time.format.DateTimeFormatterBuilder;
import java.time.temporal.ChronoField;
import java.util.Comparator;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;

/** Reads the {@code Retry-After} header: seconds, or a date in any of HTTP's three forms. */
final class RetryAfter {
    private static final BigDecimal MOST_MILLIS = BigDecimal.valueOf(Long.MAX_VALUE);

    /** A year of two digits is at most 50 years ahead. */
    private static final int YEARS_BEHIND = 49;

    private RetryAfter() {}

    /** The longest pause that is asked for, and zero for nonsense. It is empty without the header. */
    static Optional<Duration> pause(Map<String, List<String>> headers, Instant now) {
        return Optional.ofNullable(headers.get("Retry-After"))
                .map(asked -> longest(asked, headers.getOrDefault("Date", List.of()), now));
    }

    private static Duration longest(List<String> asked, List<String> dates, Instant now) {
        // The earlier of the two clocks, so that neither side finds the retry early.
        Instant sent = dates.stream()
                .findFirst()
                .flatMap(text -> date(text, now))
                .filter(now::isAfter)
                .orElse(now);
        return asked.stream()
                .flatMap(text ->
                        seconds(text).or(() -> date(text, now).map(date -> Duration.between(sent, date))).stream())
                .filter(pause -> !pause.isNegative())
                .max(Comparator.naturalOrder())
                .orElse(Duration.ZERO);
    }

    private static Optional<Duration> seconds(String text) {
        return Optional.of(text)
                .filter(digits -> digits.matches("[0-9]{1,100}(\\.[0-9]{1,100})?"))
                .map(digits -> Duration.ofMillis(new BigDecimal(digits)
                        .movePointRight(3)
                        .min(MOST_MILLIS)
                        .setScale(0, RoundingMode.CEILING)
                        .longValueExact()));
    }

    private static Optional<Instant> date(String text, Instant now) {
        String withoutWeekday = text.replaceFirst("^[A-Za-z]+,? +", "");
        List<DateTimeFormatter> forms = List.of(
                DateTimeFormatter.RFC_1123_DATE_TIME,
                new DateTimeFormatterBuilder()
                        .appendPattern("dd-MMM-")
                        .appendValueReduced(
                                ChronoField.YEAR,
                                2,
                                2,
                                now.atZone(ZoneOffset.UTC).getYear() - YEARS_BEHIND)
                        .appendPattern(" HH:mm:ss 'GMT'")
                        .toFormatter(Locale.US)
                        .withZone(ZoneOffset.UTC),
                DateTimeFormatter.ofPattern("MMM ppd HH:mm:ss uuuu", Locale.US).withZone(ZoneOffset.UTC));
        for (DateTimeFormatter form : forms) {
            try {
                return Optional.of(form.parse(withoutWeekday, Instant::from));
            } catch (DateTimeException e) {
                // It may have the next form.
            }
        }
        return Optional.empty();
    }
}
