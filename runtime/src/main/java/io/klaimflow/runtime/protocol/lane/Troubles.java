package io.klaimflow.runtime.protocol.lane;

import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;
import java.util.stream.Collectors;

/** What keeps parts of a run from working, for its heartbeat to tell. It is safe for many threads. */
public final class Troubles {
    /** What passes sooner, such as a deadlock, is no trouble. */
    private static final long LASTING_MILLIS = 5000;

    /** A part that has not failed again for this long has nothing to do any more. A silent server takes a minute to fail. */
    private static final long FORGOTTEN_MILLIS = 70_000;

    private record Trouble(String cause, long sinceMillis, long lastMillis) {}

    private final Map<String, Trouble> byPart = new ConcurrentHashMap<>();
    private final Environment environment;

    Troubles(Environment environment) {
        this.environment = environment;
    }

    public void note(String part, String cause) {
        long now = environment.elapsedMillis();
        byPart.merge(
                part,
                new Trouble(cause, now, now),
                (old, fresh) ->
                        new Trouble(cause, now - old.lastMillis() > FORGOTTEN_MILLIS ? now : old.sinceMillis(), now));
    }

    /** Also clears the parts whose names begin with this one. */
    public void clear(String part) {
        byPart.keySet().removeIf(name -> name.startsWith(part));
    }

    public Optional<String> lasting() {
        long now = environment.elapsedMillis();
        String causes = byPart.values().stream()
                .filter(trouble -> trouble.lastMillis() - trouble.sinceMillis() >= LASTING_MILLIS
                        && now - trouble.lastMillis() < FORGOTTEN_MILLIS)
                .map(Trouble::cause)
                .distinct()
                .sorted()
                .collect(Collectors.joining("; "));
        return Optional.of(causes).filter(some -> !some.isEmpty());
    }
}
