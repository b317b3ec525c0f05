package io.klaimflow.runtime.protocol.call;

import static org.assertj.core.api.Assertions.assertThat;

import java.time.Duration;
import org.junit.jupiter.api.Test;

class RateLimiterTest {
    private final RateLimiter limiter = new RateLimiter(Duration.ofMillis(10));

    @Test
    void aSecondHoldsItsRateAndNoMoreThanTheSlack() {
        int events = 0;
        for (long now = 1000; now < 2000; now++) {
            int allowed = limiter.allowance(now);
            limiter.spend(allowed);
            events += allowed;
        }
        assertThat(events).isEqualTo(102);
    }

    @Test
    void anIdleHourSavesNoBurst() {
        limiter.spend(limiter.allowance(1000));
        assertThat(limiter.allowance(3_601_000)).isEqualTo(3);
    }

    @Test
    void aClockThatIsSetBackDelaysByOneSpacingAtMost() {
        limiter.spend(limiter.allowance(3_600_000));
        assertThat(limiter.allowance(1000)).isZero();
        assertThat(limiter.nextMillis()).isEqualTo(1010);
    }
}
