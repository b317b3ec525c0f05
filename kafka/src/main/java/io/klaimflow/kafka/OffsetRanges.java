package io.klaimflow.kafka;

import io.klaimflow.runtime.site.Feed;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.stream.Collectors;

/** What a topic holds: in each partition, the offsets from {@code first} up to but not including {@code end}. */
record OffsetRanges(TopicId topicId, List<Long> first, List<Long> end) {
    Position start() {
        return new Position(topicId, first);
    }

    /** Empty if all that follows the position is here. */
    Optional<Feed.Skip> skipLoss(Position position) {
        if (!position.topicId().mayBe(topicId)) {
            return Optional.of(new Feed.Skip(
                    start().text(),
                    "the topic was made anew, or is another one, so whatever followed "
                            + (position.offsets().size() == 1 ? "offset " : "the offsets ")
                            + position.offsets().stream().map(String::valueOf).collect(Collectors.joining(", "))
                            + " in the former one is lost"));
        }
        Position present = position.in(topicId, end.size());
        List<Long> offsets = new ArrayList<>(present.offsets());
        List<String> losses = new ArrayList<>();
        for (int partition = 0; partition < end.size(); partition++) {
            long next = offsets.get(partition);
            if (next < first.get(partition)) {
                losses.add(range(next, first.get(partition), partition) + " deleted unread");
                offsets.set(partition, first.get(partition));
            } else if (next > end.get(partition)) {
                losses.add(range(end.get(partition), next, partition)
                        + " read and then lost by the brokers, and other records may have taken their place");
                offsets.set(partition, end.get(partition));
            }
        }
        return losses.isEmpty()
                ? Optional.empty()
                : Optional.of(
                        new Feed.Skip(new Position(present.topicId(), offsets).text(), String.join("; ", losses)));
    }

    private static String range(long from, long end, int partition) {
        return end - from == 1
                ? "offset " + from + " of partition " + partition + " was"
                : "offsets " + from + " to " + (end - 1) + " of partition " + partition + " were";
    }
}
