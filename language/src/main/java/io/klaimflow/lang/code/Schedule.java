package io.klaimflow.lang.code;

import io.klaimflow.lang.value.Failure;
import io.klaimflow.lang.value.Json;
import io.klaimflow.lang.value.Value;
import java.time.DateTimeException;
import java.time.Duration;
import java.time.Instant;
import java.time.LocalDateTime;
import java.time.ZoneId;
import java.time.ZoneOffset;
import java.time.zone.ZoneOffsetTransition;
import java.util.Optional;
import java.util.OptionalLong;

/**
 * When a clock ticks: a cron schedule in a time zone.
 *
 * <p>Daylight saving is handled as Unix cron does. A schedule whose minute or hour begins with {@code *} ticks whenever
 * the wall clock shows a match, so it keeps its pace through a change. Any other names fixed times of day, and each comes
 * once: a repeated time the first time round, a skipped time at the moment of the jump.
 */
public final class Schedule {
    /** Ends the search for a pace whose only hour is always skipped. */
    private static final Duration HORIZON = Duration.ofDays(100 * 366);

    private final CronTimes times;
    private final ZoneId zone;

    private Schedule(CronTimes times, ZoneId zone) {
        this.times = times;
        this.zone = zone;
    }

    /**
     * Reads the five fields of Unix cron, or six with the seconds first.
     *
     * @throws Failure if the text is no schedule or never ticks, or if the zone is unknown
     */
    public static Schedule of(String cron, String zone) {
        try {
            return new Schedule(CronTimes.parse(cron), ZoneId.of(zone));
        } catch (DateTimeException unknown) {
            throw new Failure("there is no time zone " + Json.excerpt(new Value.Str(zone)));
        }
    }

    /** The first tick strictly after that moment, both in milliseconds since 1970; empty if there is none. */
    public OptionalLong nextAfter(long epochMs) {
        Instant moment = Instant.ofEpochSecond(Math.floorDiv(epochMs, 1000));
        Optional<Instant> tick = times.areFixed() ? nextFixed(moment) : nextShown(moment);
        return tick.filter(at -> at.getEpochSecond() <= Long.MAX_VALUE / 1000)
                .map(at -> OptionalLong.of(at.toEpochMilli()))
                .orElse(OptionalLong.empty());
    }

    private Optional<Instant> nextFixed(Instant moment) {
        Optional<LocalDateTime> time = times.after(LocalDateTime.ofInstant(moment, zone));
        // In the second round of a repeated hour, the rest of that hour has already had its ticks.
        while (time.isPresent() && !firstReached(time.get()).isAfter(moment)) {
            time = times.after(time.get());
        }
        return time.map(this::firstReached);
    }

    private Instant firstReached(LocalDateTime time) {
        ZoneOffsetTransition change = zone.getRules().getTransition(time);
        return change != null && change.isGap()
                ? change.getInstant()
                : time.atZone(zone).toInstant();
    }

    /** Looks through one stretch of constant offset at a time. */
    private Optional<Instant> nextShown(Instant moment) {
        Instant from = moment.plusSeconds(1);
        while (true) {
            ZoneOffset offset = zone.getRules().getOffset(from);
            Optional<Instant> tick = times.after(LocalDateTime.ofInstant(from.minusSeconds(1), offset))
                    .map(time -> time.toInstant(offset));
            ZoneOffsetTransition change = zone.getRules().nextTransition(from);
            if (tick.isEmpty() || change == null || tick.get().isBefore(change.getInstant())) {
                return tick;
            } else if (change.getInstant().isAfter(moment.plus(HORIZON))) {
                return Optional.empty();
            }
            from = change.getInstant();
        }
    }
}
