package io.klaimflow.runtime.protocol.takeover;

import io.klaimflow.lang.code.Locality;
import io.klaimflow.runtime.model.Space;
import io.klaimflow.runtime.program.ProgramText;
import io.klaimflow.runtime.store.Store;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.List;

/** A clock that has given the ticks of a time that is still to come, and so is silent until then. */
public record ClockAhead(String program, String clock, Instant until) {
    /** Copies' own clocks may differ by this much. */
    private static final long SLACK_MILLIS = 60_000;

    public static List<ClockAhead> in(Store defaultStore, String program, ProgramText text, long nowMillis) {
        return text.localities().stream()
                .filter(locality -> locality.kind() instanceof Locality.Clock)
                .map(Space::name)
                .flatMap(clock ->
                        defaultStore.read(transaction -> transaction.catalog().cursor(program, clock)).stream()
                                .filter(position -> position.matches("[0-9]{1,18}")
                                        && Long.parseLong(position) > nowMillis + SLACK_MILLIS)
                                .map(position -> new ClockAhead(
                                        program,
                                        clock,
                                        Instant.ofEpochMilli(Long.parseLong(position))
                                                .truncatedTo(ChronoUnit.SECONDS))))
                .toList();
    }

    public String describe() {
        return "the clock " + clock + " of " + program + " is ahead, as after --advance, and gives no tick until "
                + until;
    }
}
