package io.klaimflow.cli.output;

import io.klaimflow.lang.value.Json;
import io.klaimflow.lang.value.Value;
import java.time.Duration;
import java.util.Locale;
import java.util.Map;
import java.util.stream.Collectors;

/** How numbers, times and bindings read in messages. */
public final class Humanize {
    private static final int MAX_VALUE_CHARS = 60;

    private Humanize() {}

    /** {@code 1 tuple}, {@code 1,200 tuples}. */
    public static String count(long count, String noun) {
        return number(count) + " " + noun + (count == 1 ? "" : noun.endsWith("ch") ? "es" : "s");
    }

    public static String number(long number) {
        return String.format(Locale.ROOT, "%,d", number);
    }

    /** To its two largest units: {@code 0.3s}, {@code 5m 12s}, {@code 2d 23h}. */
    public static String span(long millis) {
        Duration span = Duration.ofMillis(Math.max(0, millis));
        if (span.toDays() > 0) {
            return span.toDays() + "d " + span.toHoursPart() + "h";
        }
        if (span.toHours() > 0) {
            return span.toHours() + "h " + span.toMinutesPart() + "m";
        }
        if (span.toMinutes() > 0) {
            return span.toMinutes() + "m " + span.toSecondsPart() + "s";
        }
        return span.toSeconds() + "." + span.toMillisPart() / 100 + "s";
    }

    /** {@code x="a" y=1}, with long values cut short. */
    public static String bindings(Map<String, Value> bindings) {
        return bindings.entrySet().stream()
                .map(binding -> binding.getKey() + "=" + shorten(Json.write(binding.getValue())))
                .collect(Collectors.joining(" "));
    }

    public static String shorten(String text) {
        return text.codePointCount(0, text.length()) <= MAX_VALUE_CHARS
                ? text
                : text.substring(0, text.offsetByCodePoints(0, MAX_VALUE_CHARS - 3)) + "...";
    }
}
