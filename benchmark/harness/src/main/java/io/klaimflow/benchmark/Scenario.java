package io.klaimflow.benchmark;

/** What can be asked for by name. {@link Goals} says what each one measures. */
enum Scenario {
    TABLES,
    COPY,
    CALLS,
    LONE,
    LANES,
    DISTANT,
    STARTUP,
    MOVE,
    CROSS,
    EMIT,
    ENRICH,
    JOIN,
    COUNT,
    LOCK,
    STORM,
    LATENCY,
    SERVICE,
    AHEAD,
    SNAPSHOT,
    IDLE,
    WAIT,
    HELD,
    EACH,
    WHERE,
    CHILDREN,
    SELECT,
    RELEASE,
    LARGE
}
