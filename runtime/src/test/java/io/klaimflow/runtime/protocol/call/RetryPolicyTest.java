package io.klaimflow.runtime.protocol.call;

import static org.assertj.core.api.Assertions.assertThat;

import io.klaimflow.lang.value.Value;
import io.klaimflow.runtime.model.CallHistory;
import io.klaimflow.runtime.model.Guarantee;
import io.klaimflow.runtime.model.InstanceState;
import io.klaimflow.runtime.site.HttpStatuses;
import io.klaimflow.runtime.site.Service;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalInt;
import java.util.OptionalLong;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class RetryPolicyTest {
    private static final Service.Policy EIGHT_ATTEMPTS =
            new Service.Policy(Optional.empty(), OptionalInt.of(8), Duration.ofMillis(200), 16, Duration.ZERO);
    private static final long DAY_MILLIS = Duration.ofDays(1).toMillis();

    private static RetryPolicy.Verdict judge(
            Guarantee guarantee, Service.Reach reach, int failures, long askedMillis, long chance) {
        return new RetryPolicy("billing", EIGHT_ATTEMPTS, guarantee)
                .judge(new Service.Setback("503", reach, Duration.ofMillis(askedMillis)), failed(failures), 0, chance);
    }

    private static CallHistory failed(int times) {
        return times == 0 ? CallHistory.NONE : new CallHistory(times, false, false, OptionalLong.of(0));
    }

    @Test
    void withoutALimitACallIsTriedForADay() {
        RetryPolicy rules = new RetryPolicy("billing", Service.Policy.DEFAULT, Guarantee.EXACTLY_ONCE);
        Service.Setback down = new Service.Setback("503", Service.Reach.ANSWERED, Duration.ZERO);

        assertThat(rules.judge(down, failed(5000), DAY_MILLIS - 1, 0))
                .isEqualTo(new RetryPolicy.Again(30_000, new CallHistory(5001, false, true, OptionalLong.of(0))));
        assertThat(rules.judge(down, failed(5000), DAY_MILLIS, 0))
                .isEqualTo(new RetryPolicy.Over(
                        new InstanceState.Failed("billing failed for 24 hours, last with: 503", false, Map.of())));
        assertThat(rules.judge(down, CallHistory.NONE, 9 * DAY_MILLIS, 0)).isInstanceOf(RetryPolicy.Again.class);
    }

    @Test
    void aGatewaysFailureThatIsNotRetriedStillLeavesASingleAttemptInDoubt() {
        Service.Reply reply = new Service.Reply(List.of(Value.Num.of(504), Value.NULL), false);
        RetryPolicy rules = new RetryPolicy("billing", Service.Policy.DEFAULT, Guarantee.AT_MOST_ONCE);

        assertThat(rules.judge(reply, CallHistory.NONE, 0, 0))
                .isEqualTo(new RetryPolicy.Over(rules.doubt("status 504")));
    }

    @Test
    void aMissingTokenUsesUpNoAttempt() {
        assertThat(judge(Guarantee.AT_MOST_ONCE, Service.Reach.UNPREPARED, 7, 0, 0))
                .isEqualTo(new RetryPolicy.Again(12_800, failed(7)));
    }

    @ParameterizedTest
    @CsvSource({"UNPREPARED, false", "UNSENT, false", "UNKNOWN, true", "ANSWERED, true"})
    void aConflictIsRetriedOnlyIfAnEarlierAttemptMayHaveArrived(Service.Reach earlier, boolean isRetried) {
        Service.Reply reply = new Service.Reply(List.of(Value.Num.of(409), Value.NULL), false);
        Service.Outcome conflict = HttpStatuses.DEFAULT.outcome(409, Optional.empty(), reply);
        CallHistory history = ((RetryPolicy.Again) judge(Guarantee.EXACTLY_ONCE, earlier, 0, 0, 0)).history();

        assertThat(RetryPolicy.settle(conflict, CallHistory.NONE)).isEqualTo(reply);
        assertThat(RetryPolicy.settle(conflict, history))
                .isInstanceOf(isRetried ? Service.Setback.class : Service.Reply.class);
    }

    @ParameterizedTest
    @CsvSource({"0, 0, 0, 100", "0, 0, 100, 200", "3, 0, 0, 800", "0, 5000, 0, 5001", "0, 5000, 100, 5101"})
    void pausesDoubleAndAreNeverShorterThanWhatWasAsked(int failures, long asked, long chance, long pause) {
        assertThat(judge(Guarantee.EXACTLY_ONCE, Service.Reach.ANSWERED, failures, asked, chance))
                .isInstanceOfSatisfying(RetryPolicy.Again.class, again -> assertThat(again.pauseMillis())
                        .isEqualTo(pause));
    }

    @Test
    void theLastAttemptFailsTheCall() {
        assertThat(judge(Guarantee.EXACTLY_ONCE, Service.Reach.UNKNOWN, 7, 0, 0))
                .isEqualTo(new RetryPolicy.Over(new InstanceState.Failed(
                        "billing failed 8 times, the last with: 503", false, Map.of("in_doubt", Value.Bool.of(true)))));
    }

    @Test
    void atMostOnceRepeatsOnlyWhatNeverLeft() {
        assertThat(judge(Guarantee.AT_MOST_ONCE, Service.Reach.UNSENT, 0, 0, 0)).isInstanceOf(RetryPolicy.Again.class);
        assertThat(judge(Guarantee.AT_MOST_ONCE, Service.Reach.ANSWERED, 0, 0, 0))
                .isInstanceOf(RetryPolicy.Over.class);
        assertThat(judge(Guarantee.AT_MOST_ONCE, Service.Reach.UNKNOWN, 0, 0, 0))
                .isEqualTo(new RetryPolicy.Over(new InstanceState.Failed(
                        "billing may or may not have acted (at-most-once): 503", true, Map.of())));
    }
}
