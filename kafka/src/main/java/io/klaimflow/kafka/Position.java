package io.klaimflow.kafka;

import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * How far a topic has been read, as in {@code 4L6g3nShT-eMCtK--X86sw:12,0,7}.
 *
 * @param offsets of the next record, by partition
 */
record Position(TopicId topicId, List<Long> offsets) {
    /** Empty if the text dates from when the locality was of another kind. */
    static Optional<Position> parse(String text) {
        int colon = text.indexOf(':');
        return colon < 0
                ? Optional.empty()
                : Optional.of(new Position(
                        new TopicId(text.substring(0, colon)),
                        Stream.of(text.substring(colon + 1).split(","))
                                .map(Long::valueOf)
                                .toList()));
    }

    /** In the topic as it is now. Partitions that were added since are read from their start, and an id that it has gained is taken on. */
    Position in(TopicId presentId, int partitions) {
        List<Long> all = new ArrayList<>(offsets);
        while (all.size() < partitions) {
            all.add(0L);
        }
        return new Position(topicId.orElse(presentId), all);
    }

    String text() {
        return offsets.stream().map(String::valueOf).collect(Collectors.joining(",", topicId.text() + ":", ""));
    }
}
