package io.klaimflow.lang.code;

import com.cronutils.model.definition.CronDefinition;
import com.cronutils.model.definition.CronDefinitionBuilder;
import com.cronutils.model.time.ExecutionTime;
import com.cronutils.parser.CronParser;
import io.klaimflow.lang.value.Failure;
import io.klaimflow.lang.value.Json;
import io.klaimflow.lang.value.Value;
import java.time.LocalDateTime;
import java.time.ZoneOffset;
import java.time.ZonedDateTime;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.regex.MatchResult;
import java.util.regex.Pattern;

/**
 * The wall-clock times that a cron text names. The library is asked only about UTC, because in a zone it drops the
 * ticks of a skipped hour and can double those of a repeated one.
 */
final class CronTimes {
    private static final List<String> FIELDS =
            List.of("second", "minute", "hour", "day of the month", "month", "day of the week");
    private static final int DAY = 3;
    private static final int WEEKDAY = 5;
    private static final int MAX_CHARS = 1_000;

    /** The library takes more, such as {@code |} and {@code 5L}, and fails obscurely on some of it. */
    private static final Pattern ITEM = Pattern.compile("(\\*|(\\d{1,2}|[A-Z]{3})(-(\\d{1,2}|[A-Z]{3}))?)(/\\d{1,2})?");

    /** Unix cron, with seconds. */
    private static final CronDefinition DIALECT = CronDefinitionBuilder.defineCron()
            .withSeconds()
            .withStrictRange()
            .and()
            .withMinutes()
            .withStrictRange()
            .and()
            .withHours()
            .withStrictRange()
            .and()
            .withDayOfMonth()
            .withStrictRange()
            .and()
            .withMonth()
            .withStrictRange()
            .and()
            .withDayOfWeek()
            .withValidRange(0, 7)
            .withMondayDoWValue(1)
            .withIntMapping(7, 0)
            .withStrictRange()
            .and()
            .instance();

    private final ExecutionTime times;
    private final boolean fixed;

    private CronTimes(ExecutionTime times, List<String> fields) {
        this.times = times;
        this.fixed = !fields.get(1).startsWith("*") && !fields.get(2).startsWith("*");
    }

    static CronTimes parse(String cron) {
        if (cron.length() > MAX_CHARS) {
            throw new Failure("a schedule is longer than the limit of 1,000 characters");
        }
        List<String> fields = new ArrayList<>(Pattern.compile("\\S+")
                .matcher(cron)
                .results()
                .map(MatchResult::group)
                .toList());
        if (fields.size() == FIELDS.size() - 1) {
            fields.add(0, "0");
        } else if (fields.size() != FIELDS.size()) {
            throw new Failure("a schedule has five fields, or six with seconds, not " + fields.size());
        }
        CronTimes times = new CronTimes(compile(fields).orElseThrow(() -> wrongField(fields)), fields);
        if (times.after(LocalDateTime.of(2000, 1, 1, 0, 0)).isEmpty()) {
            throw new Failure("this schedule never ticks: none of its months has such a day");
        }
        return times;
    }

    /** Tries each field among stars, since the library does not say which one it refuses. */
    private static Failure wrongField(List<String> fields) {
        int wrong = 0;
        while (wrong < fields.size() - 1 && isValidAlone(wrong, fields.get(wrong))) {
            wrong++;
        }
        return new Failure("the " + FIELDS.get(wrong) + " of a schedule cannot be "
                + Json.excerpt(new Value.Str(fields.get(wrong))));
    }

    private static boolean isValidAlone(int index, String field) {
        List<String> alone = new ArrayList<>(Collections.nCopies(FIELDS.size(), "*"));
        alone.set(index, field);
        return compile(alone).isPresent();
    }

    private static Optional<ExecutionTime> compile(List<String> fields) {
        String text = String.join(" ", fields).toUpperCase(Locale.ROOT);
        if (!Arrays.stream(text.split("[ ,]", -1)).allMatch(ITEM.asMatchPredicate())) {
            return Optional.empty();
        }
        try {
            return Optional.of(ExecutionTime.forCron(new CronParser(DIALECT).parse(forLibrary(text))));
        } catch (IllegalArgumentException refused) {
            return Optional.empty();
        }
    }

    /** Respells what the library would read in its own way. */
    private static String forLibrary(String text) {
        // Only a plain star leaves a day to the other field. The library takes a step of 1 for one too.
        String[] fields = text.split(" ", -1);
        fields[DAY] = fields[DAY].equals("*") ? "*" : fields[DAY].replace("*", "1-31");
        fields[WEEKDAY] = fields[WEEKDAY].equals("*")
                ? "*"
                : fields[WEEKDAY]
                        .replace("*", "0-7")
                        // To the library Sunday is 7, so that no range or step could begin with it.
                        .replaceAll("SUN(?=/|-(?!SUN))", "0")
                        .replaceAll("(?<![^,])(7|SUN)(-7|-SUN)?/0?[1-7](?!\\d)", "7");
        return String.join(" ", fields);
    }

    /** Whether they are fixed times of day, and not a pace such as every ten minutes. */
    boolean areFixed() {
        return fixed;
    }

    /** The time must be a whole second. */
    Optional<LocalDateTime> after(LocalDateTime time) {
        return times.nextExecution(time.atZone(ZoneOffset.UTC)).map(ZonedDateTime::toLocalDateTime);
    }
}
