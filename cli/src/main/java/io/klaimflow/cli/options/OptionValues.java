package io.klaimflow.cli.options;

import io.klaimflow.cli.output.Humanize;
import io.klaimflow.lang.Klaim;
import io.klaimflow.lang.value.Failure;
import io.klaimflow.runtime.error.Refusal;
import java.time.Duration;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.function.Function;
import java.util.stream.Stream;

/** Reads the values of options, and names the option when one is wrong. */
public final class OptionValues {
    private OptionValues() {}

    public static <T> T choice(String option, String given, T[] choices, Function<T, String> spelling) {
        List<String> known = Stream.of(choices).map(spelling).toList();
        if (!known.contains(given)) {
            throw new Refusal(option + " is one of " + String.join(", ", known) + ", not '" + given + "'");
        }
        return choices[known.indexOf(given)];
    }

    public static <T extends Enum<T>> T choice(String option, String given, T[] choices) {
        return choice(option, given, choices, choice -> choice.name().toLowerCase(Locale.ROOT));
    }

    public static long number(String option, String given, long least, long most) {
        if (!given.matches("[0-9]{1,18}") || Long.parseLong(given) < least || Long.parseLong(given) > most) {
            String range =
                    most == Long.MAX_VALUE ? least + " or more" : "from " + least + " to " + Humanize.number(most);
            throw new Refusal(option + " needs a whole number, " + range + ", not '" + given + "'");
        }
        return Long.parseLong(given);
    }

    public static Duration duration(String option, String given) {
        try {
            return Klaim.duration(given);
        } catch (Failure e) {
            throw new Refusal(option + " needs a duration such as 250ms, 5s, 2m, 1h or 7d, not '" + given + "'");
        }
    }

    /** Splits {@code NAME=VALUE}. The message quotes nothing, since the value may hold a password. */
    public static Map.Entry<String, String> pair(String option, String form, String given) {
        int equals = given.indexOf('=');
        if (equals <= 0 || equals == given.length() - 1 || given.lastIndexOf("://", equals) >= 0) {
            throw new Refusal(option + " needs " + form);
        }
        return Map.entry(given.substring(0, equals), given.substring(equals + 1));
    }
}
