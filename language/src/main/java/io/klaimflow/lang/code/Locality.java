package io.klaimflow.lang.code;

import java.util.List;

/** A top-level {@code newloc}. */
public record Locality(String name, Kind kind, SourceLine line) {
    public sealed interface Kind {}

    public record Sql() implements Kind {}

    public record Service() implements Kind {}

    public record Kafka() implements Kind {}

    public record Clock(String schedule, String zone) implements Kind {}

    /** {@code table(...)}, or {@code queue(...)} if {@code queue}. */
    public record Table(List<String> columns, List<String> keys, boolean queue) implements Kind {}
}
