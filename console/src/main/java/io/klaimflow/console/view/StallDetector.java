package io.klaimflow.console.view;

import java.util.HashMap;
import java.util.List;
import java.util.Map;

/** Tells for how long each flow has had work without moving. A run whose heart still beats may be stuck all the same. */
final class StallDetector {
    private record Sighting(List<?> position, long sinceMillis) {}

    private final Map<String, Sighting> byFlow = new HashMap<>();

    /** @param position differs whenever the flow has moved */
    long stillMillis(String flow, boolean due, List<?> position, long now) {
        if (!due) {
            byFlow.remove(flow);
            return 0;
        }
        Sighting first = byFlow.merge(
                flow,
                new Sighting(position, now),
                (earlier, later) -> earlier.position().equals(position) ? earlier : later);
        return Math.max(0, now - first.sinceMillis());
    }
}
