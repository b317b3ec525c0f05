package io.klaimflow.lang.code;

import java.util.List;
import java.util.stream.Stream;

/** A top-level {@code newloc}. */
public record Locality(String name, Kind kind, SourceLine line) {
    public sealed interface Kind {}

    /** A kind whose tuples others write for this program alone. They wait in a database until a trigger takes them. */
    public sealed interface Inbound extends Kind {
        /** The names of a tuple's fields. */
        List<String> fields();
    }

    public record Sql() implements Kind {}

    public record Service() implements Kind {}

    public record Kafka() implements Kind {}

    public record Clock(String schedule, String zone) implements Kind {}

    /** {@code table(...)}, or {@code queue(...)} if {@code queue}. */
    public record Table(List<String> columns, List<String> keys, boolean queue) implements Kind {}

    /** {@code changes(...)}: what happens to the rows of a table. A tuple is the operation and then these columns. */
    public record Changes(List<String> columns, List<String> keys) implements Inbound {
        /** The table that it follows. */
        public Table table() {
            return new Table(columns, keys, false);
        }

        @Override
        public List<String> fields() {
            return Stream.concat(Stream.of("op"), columns.stream()).toList();
        }
    }

    public record Webhook() implements Inbound {
        @Override
        public List<String> fields() {
            return List.of("id", "body");
        }
    }
}
