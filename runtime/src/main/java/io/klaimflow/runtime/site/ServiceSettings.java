package io.klaimflow.runtime.site;

import io.klaimflow.lang.Klaim;
import io.klaimflow.runtime.model.Guarantee;
import java.time.Duration;
import java.util.List;
import java.util.OptionalInt;

/** The settings that every kind of service has. */
public final class ServiceSettings {
    public static final List<String> KEYS =
            List.of("guarantee", "timeout", "attempts", "backoff", "concurrency", "rate");

    private static final Duration DEFAULT_TIMEOUT = Duration.ofSeconds(30);
    private static final Duration LONGEST_TIMEOUT = Duration.ofDays(1);
    private static final int MAX_ATTEMPTS = 1_000_000;

    /** A call in flight takes a thread. */
    private static final int MAX_CONCURRENCY = 2000;

    private ServiceSettings() {}

    public static Service.Policy policy(SiteSettings site) {
        Service.Policy usual = Service.Policy.DEFAULT;
        return new Service.Policy(
                site.choice("guarantee", List.of(Guarantee.values()), Guarantee::spelling),
                site.whole("attempts", 1, MAX_ATTEMPTS).map(OptionalInt::of).orElse(usual.attempts()),
                site.duration("backoff").orElse(usual.backoff()),
                site.whole("concurrency", 1, MAX_CONCURRENCY).orElse(usual.concurrency()),
                site.matching(
                                "rate",
                                "([1-9][0-9]{0,8})/(s|m|h|d)",
                                "calls in a unit of time, such as \"50/s\", \"100/m\" or \"5000/h\"")
                        .map(rate -> Klaim.duration("1" + rate.group(2)).dividedBy(Long.parseLong(rate.group(1))))
                        .orElse(usual.spacing()));
    }

    /** The longest that one attempt may take. */
    public static Duration timeout(SiteSettings site) {
        Duration timeout = site.duration("timeout").orElse(DEFAULT_TIMEOUT);
        if (timeout.isZero() || timeout.compareTo(LONGEST_TIMEOUT) > 0) {
            throw site.wrong("timeout", "must be from 1ms to 1d");
        }
        return timeout;
    }
}
