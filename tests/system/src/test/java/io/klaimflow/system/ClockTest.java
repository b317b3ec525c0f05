package io.klaimflow.system;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import io.klaimflow.system.harness.Child;
import io.klaimflow.system.harness.Database;
import io.klaimflow.system.harness.Database.Kind;
import io.klaimflow.system.harness.SystemTest;
import io.klaimflow.system.harness.Workspace;
import java.sql.SQLException;
import java.time.Duration;
import java.time.Instant;
import java.time.ZoneId;
import java.time.ZoneOffset;
import java.time.ZonedDateTime;
import java.time.temporal.ChronoUnit;
import java.time.zone.ZoneOffsetTransition;
import java.util.List;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Each tick once. The clocks and runs are set to times of their own, well clear of any tick. */
@SystemTest
class ClockTest {
    private static final String DRAIN = "run app.klaim --drain ";
    private static final ZoneId ZONE = ZoneId.of("Europe/Copenhagen");

    /** Half an hour ago. */
    private final Instant lastTick =
            Instant.now().truncatedTo(ChronoUnit.MINUTES).minus(Duration.ofMinutes(30));

    private final String hourly = lastTick.atZone(ZoneOffset.UTC).getMinute() + " * * * *";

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
        return DRAIN + "--advance " + Duration.between(Instant.now(), moment).toMillis() + "ms ";
    }

    /** As if the program had first run then. */
    private void startAt(Database store, Instant moment) throws SQLException {
        work.klaim(DRAIN + "--linger 0s").succeeds();
        assertThat(ticks()).isEmpty();
        store.setClocks(moment);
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
    void ticksMissedWhileStoppedComeOnceFromTheFirstRunOn(Kind kind, String engine) throws SQLException {
        Database store = work.store(kind);
        schedule(hourly, "UTC");
        Instant first = after(lastTick, -48 * 60);
        startAt(store, after(first, -30));

        work.klaim(DRAIN + "--batch 7 --lanes 2 --engine " + engine).succeeds();
        work.klaim(DRAIN).succeeds();
        assertThat(ticks()).isEqualTo(every(60, first, 49));

        // The machine's clock goes ahead, is set back, and catches up.
        runAt(after(lastTick, 150));
        runAt(after(lastTick, 90));
        runAt(after(lastTick, 210));
        assertThat(ticks()).isEqualTo(every(60, first, 52));
    }

    @Test
    void aCrashWhileCatchingUpRepeatsAndSkipsNoTick() throws Exception {
        work.site("ticks", Kind.SQLITE);
        schedule(hourly, "UTC");
        Instant first = after(lastTick, -99 * 60);
        startAt(work.defaultFile(), after(first, -30));
        work.spawn(DRAIN + "--batch 10 --checkpoint tuple --crash-at 3:25")
                .result()
                .exits(Child.KILLED);
        assertThat(ticks()).hasSize(24);

        work.klaim(DRAIN).succeeds();
        assertThat(ticks()).isEqualTo(every(60, first, 100));
    }

    @ParameterizedTest
    @EnumSource
    void advanceStepsThroughAChainOfTimers(Kind kind) {
        work.store(kind);
        work.write("app.klaim", """
                newloc(ticks : sql). newloc(paid : sql).
                let(start = now()). sleep(3d). out(round((now() - start) / 1d, 0))@ticks.
                sleep(3d). out(round((now() - start) / 1d, 0))@ticks.
                if in(_)@paid within 5d then Nil
                else out(round((now() - start) / 1d, 0))@ticks. sleep(2d). out("too late")@ticks
                """);

        work.klaim(DRAIN + "--advance 12d").succeeds();

        assertThat(work.get("ticks")).containsExactly("[3]", "[6]", "[11]");
    }

    @Test
    void aClockThatIsAheadIsPointedOutWithItsEnd() {
        schedule(hourly, "UTC");
        runAt(after(lastTick, 150));

        String err = work.klaim(DRAIN).succeeds().err();

        JsonNode ahead = work.status().required("clocks_ahead").get(0);
        assertThat(Instant.parse(ahead.required("until").asText()))
                .isBetween(after(lastTick, 120), after(lastTick, 180));
        String notice = "the clock timer of app is ahead, as after --advance, and gives no tick until "
                + ahead.get("until").asText();
        assertThat(err).contains(notice);
        assertThat(work.klaim("status").out()).contains(notice);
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
    void anEditedScheduleDoesNotMakeUpForTheTimeOfTheOldOne() throws SQLException {
        ZonedDateTime far = after(lastTick, 12 * 60).atZone(ZoneOffset.UTC);
        schedule(far.getMinute() + " " + far.getHour() + " * * *", "UTC");
        startAt(work.defaultFile(), after(lastTick, -330));
        work.klaim(DRAIN).succeeds();
        schedule(hourly, "UTC");
        runAt(after(lastTick, 150));
        assertThat(ticks()).isEqualTo(every(60, after(lastTick, 60), 2));
    }

    @Test
    void aTimeThatSpringSkipsComesOnceAtTheJump() throws SQLException {
        Instant jump = nextChange(true);
        runAcross(jump, "30 2 * * *");
        assertThat(ticks()).containsExactly(after(jump, 30 - 24 * 60), jump, after(jump, 24 * 60 - 30));
    }

    @Test
    void aTimeThatAutumnRepeatsComesOnceAlsoWithARestartBetween() throws SQLException {
        Instant change = nextChange(false);
        runAcross(change, "30 2 * * *");
        assertThat(ticks())
                .containsExactly(after(change, -30 - 24 * 60), after(change, -30), after(change, 24 * 60 + 30));
    }

    @ParameterizedTest
    @ValueSource(booleans = {true, false})
    void anHourlyScheduleKeepsItsPace(boolean spring) throws SQLException {
        Instant change = nextChange(spring);
        runAcross(change, "30 * * * *");
        assertThat(ticks()).isEqualTo(every(60, after(change, 30 - 30 * 60), 60));
    }

    /** From 30 hours before the change to 30 after, with restarts on both sides of it. */
    private void runAcross(Instant change, String cron) throws SQLException {
        schedule("0 0 1 1 *", ZONE.getId());
        startAt(work.defaultFile(), after(change, -30 * 60));
        schedule(cron, ZONE.getId());
        LongStream.of(-15, 10, 45, 30 * 60).forEach(minutes -> runAt(after(change, minutes)));
    }

    private Instant nextChange(boolean spring) {
        ZoneOffsetTransition change = ZONE.getRules().nextTransition(after(lastTick, 48 * 60));
        return (change.isGap() == spring ? change : ZONE.getRules().nextTransition(change.getInstant())).getInstant();
    }
}
