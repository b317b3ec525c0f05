package io.klaimflow.system;

import static org.assertj.core.api.Assertions.assertThat;

import io.klaimflow.system.harness.Child;
import io.klaimflow.system.harness.Database;
import io.klaimflow.system.harness.Database.Kind;
import io.klaimflow.system.harness.SystemTest;
import io.klaimflow.system.harness.Workspace;
import java.time.Duration;
import java.time.Instant;
import java.time.ZoneId;
import java.time.temporal.ChronoUnit;
import java.time.zone.ZoneOffsetTransition;
import java.util.List;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Each tick once. The runs are set to times of their own with {@code --advance}, well clear of any tick. */
@SystemTest
class ClockTest {
    private static final ZoneId ZONE = ZoneId.of("Europe/Copenhagen");

    private final Instant noon =
            Instant.now().plus(Duration.ofDays(2)).truncatedTo(ChronoUnit.DAYS).plus(Duration.ofHours(12));

    private final Workspace work;

    ClockTest(Workspace work) {
        this.work = work;
    }

    private void schedule(String cron, String zone) {
        work.write("app.klaim", """
                newloc(timer : clock("%s", "%s")). newloc(ticks : sql).
                in(!ms)@timer.
                out(ms)@ticks
                """.formatted(cron, zone));
    }

    private static String drainAt(Instant moment) {
        return "run app.klaim --drain --advance "
                + Duration.between(Instant.now(), moment).toMillis() + "ms ";
    }

    private void runAt(Instant moment) {
        work.klaim(drainAt(moment)).succeeds();
    }

    private List<Instant> ticks() {
        return work.get("ticks").stream()
                .map(tuple -> Instant.ofEpochMilli(Long.parseLong(tuple.replaceAll("[\\[\\]]", ""))))
                .toList();
    }

    private static Instant after(Instant moment, long minutes) {
        return moment.plus(Duration.ofMinutes(minutes));
    }

    private static List<Instant> every(long minutes, Instant first, int count) {
        return LongStream.range(0, count)
                .mapToObj(n -> after(first, n * minutes))
                .toList();
    }

    @ParameterizedTest
    @CsvSource({"SQLITE, storm", "POSTGRES, direct"})
    void ticksMissedWhileStoppedComeOnceFromTheFirstRunOn(Kind kind, String engine) {
        work.store(kind);
        schedule("0 * * * *", "UTC");
        runAt(after(noon, -30));
        assertThat(ticks()).isEmpty();

        work.klaim(drainAt(after(noon, 48 * 60 + 30)) + "--batch 7 --lanes 2 --engine " + engine)
                .succeeds();
        runAt(after(noon, 48 * 60 + 30));
        assertThat(ticks()).isEqualTo(every(60, noon, 49));

        // The machine's clock is set back, and catches up.
        runAt(after(noon, 90));
        runAt(after(noon, 49 * 60 + 30));
        assertThat(ticks()).isEqualTo(every(60, noon, 50));
    }

    @Test
    void aCrashWhileCatchingUpRepeatsAndSkipsNoTick() throws Exception {
        work.site("ticks", Kind.SQLITE);
        schedule("0 * * * *", "UTC");
        runAt(after(noon, -30));
        work.spawn(drainAt(after(noon, 99 * 60 + 30)) + "--batch 10 --checkpoint tuple --crash-at 3:25")
                .result()
                .exits(Child.KILLED);
        assertThat(ticks()).hasSize(24);

        runAt(after(noon, 99 * 60 + 30));
        assertThat(ticks()).isEqualTo(every(60, noon, 100));
    }

    @Test
    void aRunningProgramTicksEachSecondAcrossAKill() throws Exception {
        Database store = work.store(Kind.SQLITE);
        schedule("* * * * * *", "UTC");
        work.klaim("run app.klaim --drain --linger 0s").succeeds();
        for (int life = 0; life < 2; life++) {
            Child run = work.spawn("run app.klaim");
            long before = store.count("ticks");
            run.runsUntil("it has caught up", () -> store.count("ticks") > before);
            long caughtUp = store.count("ticks");
            run.runsUntil("it has ticked again", () -> store.count("ticks") > caughtUp);
            run.kill();
        }
        List<Instant> ticks = ticks();
        assertThat(ticks)
                .isEqualTo(IntStream.range(0, ticks.size())
                        .mapToObj(ticks.get(0)::plusSeconds)
                        .toList());
        assertThat(ticks).last().matches(Instant.now()::isAfter, "is not early");
    }

    @Test
    void anEditedScheduleDoesNotMakeUpForTheTimeOfTheOldOne() {
        schedule("0 0 * * *", "UTC");
        runAt(after(noon, -330));
        runAt(after(noon, -30));
        schedule("0 * * * *", "UTC");
        runAt(after(noon, 90));
        assertThat(ticks()).isEqualTo(every(60, noon, 2));
    }

    @Test
    void aTimeThatSpringSkipsComesOnceAtTheJump() {
        Instant jump = nextChange(true);
        runAcross(jump, "30 2 * * *");
        assertThat(ticks()).containsExactly(after(jump, 30 - 24 * 60), jump, after(jump, 24 * 60 - 30));
    }

    @Test
    void aTimeThatAutumnRepeatsComesOnceAlsoWithARestartBetween() {
        Instant change = nextChange(false);
        runAcross(change, "30 2 * * *");
        assertThat(ticks())
                .containsExactly(after(change, -30 - 24 * 60), after(change, -30), after(change, 24 * 60 + 30));
    }

    @ParameterizedTest
    @ValueSource(booleans = {true, false})
    void anHourlyScheduleKeepsItsPace(boolean spring) {
        Instant change = nextChange(spring);
        runAcross(change, "30 * * * *");
        assertThat(ticks()).isEqualTo(every(60, after(change, 30 - 30 * 60), 60));
    }

    /** From 30 hours before the change to 30 after, with restarts on both sides of it. */
    private void runAcross(Instant change, String cron) {
        schedule(cron, ZONE.getId());
        LongStream.of(-30 * 60, -15, 10, 45, 30 * 60).forEach(minutes -> runAt(after(change, minutes)));
    }

    private Instant nextChange(boolean spring) {
        ZoneOffsetTransition change = ZONE.getRules().nextTransition(noon);
        return (change.isGap() == spring ? change : ZONE.getRules().nextTransition(change.getInstant())).getInstant();
    }
}
