package io.klaimflow.cli;

import io.klaimflow.lang.value.Json;
import io.klaimflow.lang.value.Value;
import java.io.IOException;
import java.nio.charset.CharacterCodingException;
import java.nio.file.AccessDeniedException;
import java.nio.file.FileSystemException;
import java.nio.file.NoSuchFileException;
import java.time.Duration;
import java.util.Map;
import java.util.stream.Collectors;

/** How numbers, times and bindings read in messages. */
final class Words {
    private static final int MAX_VALUE_CHARS = 60;

    private Words() {}

    /** {@code 1 tuple}, {@code 1,200 tuples}. */
    static String count(long count, String noun) {
        return number(count) + " " + noun + (count == 1 ? "" : noun.endsWith("ch") ? "es" : "s");
    }

    static String number(long number) {
        StringBuilder digits = new StringBuilder(Long.toString(number));
        for (int at = digits.length() - 3; at > 0; at -= 3) {
            digits.insert(at, ',');
        }
        return digits.toString();
    }

    /** To its two largest units: {@code 0.3s}, {@code 5m 12s}, {@code 2d 23h}. */
    static String span(long millis) {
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
    static String bindings(Map<String, Value> bindings) {
        return bindings.entrySet().stream()
                .map(binding -> binding.getKey() + "=" + shorten(Json.write(binding.getValue())))
                .collect(Collectors.joining(" "));
    }

    static String shorten(String text) {
        return text.codePointCount(0, text.length()) <= MAX_VALUE_CHARS
                ? text
                : text.substring(0, text.offsetByCodePoints(0, MAX_VALUE_CHARS - 3)) + "...";
    }

    /** Java's messages for the commonest failures hold only the path. */
    static String cause(IOException e) {
        if (e instanceof NoSuchFileException) {
            return "no such file";
        }
        if (e instanceof AccessDeniedException) {
            return "permission denied";
        }
        if (e instanceof CharacterCodingException) {
            return "it is not UTF-8";
        }
        return String.valueOf(e instanceof FileSystemException failure ? failure.getReason() : e.getMessage());
    }
}
