package io.klaimflow.runtime.protocol.call;

import io.klaimflow.runtime.protocol.trace.Observer;
import io.klaimflow.runtime.site.Service;
import java.time.Duration;
import java.time.temporal.ChronoUnit;
import java.util.HashSet;
import java.util.Locale;
import java.util.Set;

/** Tells the user why a service's calls are being retried: each cause at most once a minute, and only a few causes. */
final class RetryNotices {
    private static final long QUIET_MILLIS = 60_000;
    private static final int MAX_CAUSES = 5;

    private final String service;
    private final Observer observer;
    private final Set<String> told = new HashSet<>();
    private long sinceMillis;

    RetryNotices(String service, Observer observer) {
        this.service = service;
        this.observer = observer;
    }

    void tell(Service.Setback setback, long nowMillis) {
        if (Math.abs(nowMillis - sinceMillis) >= QUIET_MILLIS) {
            told.clear();
            sinceMillis = nowMillis;
        }
        if (told.size() < MAX_CAUSES && told.add(setback.cause())) {
            Duration asked = setback.pause().truncatedTo(ChronoUnit.SECONDS);
            observer.notice(service + ": " + setback.cause() + "; trying again"
                    + (asked.toSeconds() > 0
                            ? " in " + asked.toString().substring("PT".length()).toLowerCase(Locale.ROOT)
                                    + ", as it asks"
                            : ""));
        }
    }
}
