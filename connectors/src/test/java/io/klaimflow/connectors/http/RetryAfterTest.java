package io.klaimflow.connectors.http;

import static org.assertj.core.api.Assertions.assertThat;

import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class RetryAfterTest {
    private static final Instant NOW = Instant.parse("2031-11-06T08:49:00Z");

    @ParameterizedTest
    @CsvSource(delimiterString = "=>", textBlock = """
      120                               => 120000
      1.5                               => 1500
      99999999999999999999999           => 9223372036854775807
      Thu, 06 Nov 2031 08:49:37 GMT     => 37000
      Mon, 06 Nov 2031 08:49:37 GMT     => 37000
      Thursday, 06-Nov-31 08:49:37 GMT  => 37000
      Thu Nov  6 08:49:37 2031          => 37000
      Sunday, 06-Nov-94 08:49:37 GMT    => 0
      Thu, 06 Nov 2031 08:00:00 GMT     => 0
      Thu, 99 Nov 2031 08:49:37 GMT     => 0
      -5                                => 0
      1e9                               => 0
      soon                              => 0
      ''                                => 0
      """)
    void allFormsAreRead(String header, long millis) {
        assertThat(pause(Map.of("Retry-After", List.of(header)))).isEqualTo(Duration.ofMillis(millis));
    }

    @ParameterizedTest
    @CsvSource({"08:48:00, 97", "08:49:30, 37"})
    void aDateIsEarlyByNeitherClock(String serversTime, int seconds) {
        assertThat(pause(Map.of(
                        "Retry-After",
                        List.of("Thu, 06 Nov 2031 08:49:37 GMT"),
                        "Date",
                        List.of("Thu, 06 Nov 2031 " + serversTime + " GMT"))))
                .hasSeconds(seconds);
    }

    @Test
    void theLongestOfSeveralHolds() {
        assertThat(pause(Map.of("Retry-After", List.of("3", "soon", "9", "4")))).hasSeconds(9);
    }

    private static Duration pause(Map<String, List<String>> headers) {
        return RetryAfter.pause(headers, NOW).orElseThrow();
    }
}
