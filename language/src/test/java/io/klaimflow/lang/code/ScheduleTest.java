package io.klaimflow.lang.code;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.fasterxml.jackson.core.JsonFactory;
import io.klaimflow.lang.Klaim;
import io.klaimflow.lang.value.Failure;
import java.lang.reflect.Method;
import java.net.URL;
import java.net.URLClassLoader;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.OffsetDateTime;
import java.time.ZoneId;
import java.time.ZoneOffset;
import java.time.ZonedDateTime;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashSet;
import java.util.List;
import java.util.Random;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class ScheduleTest {
    private static long millis(String time) {
        return OffsetDateTime.parse(time).toInstant().toEpochMilli();
    }

    @ParameterizedTest(name = "{0}")
    @CsvSource(delimiter = ';', textBlock = """
        skipped time; 30 2 * * *; Europe/Copenhagen; 2025-03-29T12:00Z; 2025-03-30T03:00+02:00 2025-03-31T02:30+02:00
        repeated time; 30 2 * * *; Europe/Copenhagen; 2025-10-25T12:00Z; 2025-10-26T02:30+02:00 2025-10-27T02:30+01:00
        asked in the second round; 30 2 * * *; Europe/Copenhagen; 2025-10-26T02:10+01:00; 2025-10-27T02:30+01:00
        skipped times join; 0,30 1-3 * * *; Europe/Copenhagen; 2025-03-30T01:10+01:00; 2025-03-30T01:30+01:00 2025-03-30T03:00+02:00 2025-03-30T03:30+02:00
        repeated times; 0,30 2-3 * * *; Europe/Copenhagen; 2025-10-25T12:00Z; 2025-10-26T02:00+02:00 2025-10-26T02:30+02:00 2025-10-26T03:00+01:00
        pace in spring; */30 * * * *; Europe/Copenhagen; 2025-03-30T01:00+01:00; 2025-03-30T01:30+01:00 2025-03-30T03:00+02:00 2025-03-30T03:30+02:00
        pace in autumn; */30 * * * *; Europe/Copenhagen; 2025-10-26T02:00+02:00; 2025-10-26T02:30+02:00 2025-10-26T02:00+01:00 2025-10-26T02:30+01:00 2025-10-26T03:00+01:00
        hourly in autumn; 15 * * * *; America/New_York; 2025-11-02T00:30-04:00; 2025-11-02T01:15-04:00 2025-11-02T01:15-05:00 2025-11-02T02:15-05:00
        seconds in autumn; * * * * * *; Europe/Copenhagen; 2025-10-26T02:59:58.999+02:00; 2025-10-26T02:59:59+02:00 2025-10-26T02:00+01:00 2025-10-26T02:00:01+01:00
        skipped midnight; 0 0 * * *; America/Santiago; 2025-09-06T12:00Z; 2025-09-07T01:00-03:00 2025-09-08T00:00-03:00
        half an hour; 15 2 * * *; Australia/Lord_Howe; 2025-10-04T12:00Z; 2025-10-05T02:30+11:00 2025-10-06T02:15+11:00
        skipped day; 0 12 * * *; Pacific/Apia; 2011-12-29T12:00-10:00; 2011-12-31T00:00+14:00 2011-12-31T12:00+14:00
        pace months ahead; */30 9 1 jul *; Europe/Copenhagen; 2025-01-01T00:00Z; 2025-07-01T09:00+02:00 2025-07-01T09:30+02:00 2026-07-01T09:00+02:00
        leap day; 0 0 29 2 *; UTC; 2095-01-01T00:00Z; 2096-02-29T00:00Z 2104-02-29T00:00Z
        named days; 0 8 * * sun-Mon,FRI; +05:30; 2025-06-01T08:00+05:30; 2025-06-02T08:00+05:30 2025-06-06T08:00+05:30 2025-06-08T08:00+05:30
        either day; 0 0 15 * FRI-SAT; UTC; 2025-07-11T12:00Z; 2025-07-12T00:00Z 2025-07-15T00:00Z 2025-07-18T00:00Z
        a step of one is no star; 0 0 */1 * MON; UTC; 2025-07-01T12:00Z; 2025-07-02T00:00Z 2025-07-03T00:00Z
            nor among weekdays; 0 0 15 * */1; UTC; 2025-07-01T12:00Z; 2025-07-02T00:00Z 2025-07-03T00:00Z
            a step from the last weekday; 0 0 * * 7/2; UTC; 2025-07-01T12:00Z; 2025-07-06T00:00Z 2025-07-13T00:00Z
            a step from Sunday; 0 0 * * SUN/3; UTC; 2025-07-01T12:00Z; 2025-07-02T00:00Z 2025-07-05T00:00Z 2025-07-06T00:00Z
            before 1970; */20 * * * * *; UTC; 1969-12-31T23:59:39.999Z; 1969-12-31T23:59:40Z 1970-01-01T00:00Z
        """)
    void ticks(String title, String cron, String zone, String from, String ticks) {
        Schedule schedule = Schedule.of(cron, zone);
        long at = millis(from);
        for (String tick : ticks.split(" ", -1)) {
            assertThat(schedule.nextAfter(at)).as(tick).hasValue(millis(tick));
            at = millis(tick);
            assertThat(schedule.nextAfter(at - 1)).as(tick).hasValue(at);
        }
    }

    @ParameterizedTest
    @CsvSource({"30 2 * * *, 365", "0 0 * * *, 365", "59 1 * * *, 365", "0 * * * *, 8760"})
    void aYearHasEachTickOnce(String cron, int count) {
        for (String zone : List.of("Europe/Copenhagen", "America/New_York", "America/Santiago")) {
            Schedule schedule = Schedule.of(cron, zone);
            ZonedDateTime start = LocalDate.of(2025, 1, 1).atStartOfDay(ZoneId.of(zone));
            long end = start.plusYears(1).toInstant().toEpochMilli();
            int ticks = 0;
            for (long at = schedule.nextAfter(start.toInstant().toEpochMilli() - 1)
                            .orElseThrow();
                    at < end;
                    at = schedule.nextAfter(at).orElseThrow()) {
                ticks++;
            }
            assertThat(ticks).as(zone).isEqualTo(count);
        }
    }

    @Test
    void timeEnds() {
        assertThat(Schedule.of("* * * * *", "UTC").nextAfter(Long.MAX_VALUE)).isEmpty();
    }

    /** A field's text beside the values that it means. */
    private record Field(String text, Set<Integer> values) {
        static Field random(Random random, int least, int most) {
            if (random.nextInt(3) == 0) {
                return new Field("*", IntStream.rangeClosed(least, most).boxed().collect(Collectors.toSet()));
            }
            List<String> items = new ArrayList<>();
            Set<Integer> values = new HashSet<>();
            for (int n = random.nextInt(1, 4); n > 0; n--) {
                int form = random.nextInt(5);
                int from = form == 0 ? least : random.nextInt(least, most + 1);
                int to = form < 2 ? most : form == 2 ? from : random.nextInt(from, most + 1);
                int step = form == 2 || form == 3 ? 1 : random.nextInt(1, most / 2 + 1);
                items.add(List.of(
                                "*/" + step,
                                from + "/" + step,
                                "" + from,
                                from + "-" + to,
                                from + "-" + to + "/" + step)
                        .get(form));
                IntStream.iterate(from, value -> value <= to, value -> value + step)
                        .forEach(values::add);
            }
            return new Field(String.join(",", items), values);
        }
    }

    @Test
    void agreesWithTryingEveryMinute() {
        Random random = new Random(Long.getLong("fuzz.seed", 1));
        for (int round = 0; round < Integer.getInteger("fuzz.rounds", 300); round++) {
            List<Field> fields = List.of(
                    Field.random(random, 0, 59),
                    Field.random(random, 0, 23),
                    Field.random(random, 1, 31),
                    Field.random(random, 1, 12),
                    Field.random(random, 0, 7));
            String cron = fields.stream().map(Field::text).collect(Collectors.joining(" "));
            if (Collections.min(fields.get(2).values()) > 29
                    && !fields.get(3).values().contains(1)) {
                continue; // It might never tick.
            }
            Schedule schedule = Schedule.of(cron, "UTC");
            LocalDateTime time = LocalDateTime.of(2024, 1, 1, 0, 0).plusMinutes(random.nextInt(1_000_000));
            for (int tick = 0; tick < 3; tick++) {
                long from = time.toInstant(ZoneOffset.UTC).toEpochMilli();
                time = next(fields, time);
                assertThat(schedule.nextAfter(from))
                        .as("%s at %s", cron, time)
                        .hasValue(time.toInstant(ZoneOffset.UTC).toEpochMilli());
            }
        }
    }

    private static LocalDateTime next(List<Field> fields, LocalDateTime after) {
        LocalDateTime time = after.plusMinutes(1);
        while (true) {
            if (!isDay(fields, time.toLocalDate())) {
                time = time.toLocalDate().plusDays(1).atStartOfDay();
            } else if (fields.get(0).values().contains(time.getMinute())
                    && fields.get(1).values().contains(time.getHour())) {
                return time;
            } else {
                time = time.plusMinutes(1);
            }
        }
    }

    private static boolean isDay(List<Field> fields, LocalDate date) {
        int weekday = date.getDayOfWeek().getValue();
        boolean ofMonth = fields.get(2).values().contains(date.getDayOfMonth());
        boolean ofWeek = fields.get(4).values().contains(weekday)
                || fields.get(4).values().contains(weekday % 7);
        boolean star = fields.get(2).text().equals("*") || fields.get(4).text().equals("*");
        return fields.get(3).values().contains(date.getMonthValue()) && (star ? ofMonth && ofWeek : ofMonth || ofWeek);
    }

    @ParameterizedTest
    @CsvSource(delimiter = ';', textBlock = """
        ''; not 0
        @daily; not 1
        * * * * * * *; not 7
        60 * * * * *; the second of a schedule cannot be "60"
        */0 * * * *; the minute of
        50-10 * * * *; the minute of
        1,,2 * * * *; the minute of
        1|2 * * * *; the minute of
        1-5/ * * * *; the minute of
        0-9/0 * * * *; the minute of
        0 24 * * *; the hour of
        0 0 0 * *; the day of the month of
        0 0 L * *; the day of the month of
        0 0 ? * 1; the day of the month of
        0 0 1 SUN-MAR *; the month of
        0 0 * * JAN; the day of the week of
        0 0 * * 1#2; the day of the week of
        0 0 30 2 *; never ticks
        """)
    void refuses(String cron, String reason) {
        assertThatThrownBy(() -> Schedule.of(cron, "UTC"))
                .isInstanceOf(Failure.class)
                .hasMessageContaining(reason);
    }

    @Test
    void refusesAnUnknownZone() {
        assertThatThrownBy(() -> Schedule.of("* * * * *", "Mars"))
                .isInstanceOf(Failure.class)
                .hasMessage("there is no time zone \"Mars\"");
    }

    @Test
    void onlyAProgramWithAClockLoadsTheLibrary() throws Exception {
        URL[] withoutCron = Stream.of(Klaim.class, JsonFactory.class)
                .map(type -> type.getProtectionDomain().getCodeSource().getLocation())
                .toArray(URL[]::new);
        try (URLClassLoader loader = new URLClassLoader(withoutCron, ClassLoader.getPlatformClassLoader())) {
            Method load = loader.loadClass(Klaim.class.getName()).getMethod("load", String.class);
            assertThat(load.invoke(null, "newloc(a : sql). out(1)@a")).isNotNull();
            assertThatThrownBy(() -> load.invoke(null, "newloc(c : clock(\"* * * * *\", \"UTC\")). Nil"))
                    .rootCause()
                    .hasMessageContaining("cronutils");
        }
    }
}
