package io.klaimflow.runtime.protocol.call;

import static org.assertj.core.api.Assertions.assertThat;

import io.klaimflow.lang.value.Value;
import io.klaimflow.runtime.model.Guarantee;
import io.klaimflow.runtime.model.InstanceState;
import io.klaimflow.runtime.site.Service;
import java.time.Duration;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class RetryPolicyTest {
    private static RetryPolicy.Verdict judge(
            Guarantee guarantee, Service.Reach reach, int failures, long askedMillis, long chance) {
        return new RetryPolicy("billing", Service.Policy.DEFAULT, guarantee)
                .judge(new Service.Setback("503", reach, Duration.ofMillis(askedMillis)), failures, false, chance);
    }

    @ParameterizedTest
    @CsvSource({"0, 0, 0, 100", "0, 0, 100, 200", "3, 0, 0, 800", "0, 5000, 0, 5001", "0, 5000, 100, 5101"})
    void pausesDoubleAndAreNeverShorterThanWhatWasAsked(int failures, long asked, long chance, long pause) {
        assertThat(judge(Guarantee.EXACTLY_ONCE, Service.Reach.ANSWERED, failures, asked, chance))
                .isEqualTo(new RetryPolicy.Again(pause));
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
