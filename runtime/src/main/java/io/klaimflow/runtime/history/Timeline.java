package io.klaimflow.runtime.history;

import io.klaimflow.runtime.event.Event;
import io.klaimflow.runtime.event.Segment;
import io.klaimflow.runtime.store.audit.Histories;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Collections;
import java.util.Comparator;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.Predicate;
import java.util.stream.Stream;

/**
 * One history, as the stores have it.
 *
 * @param segments oldest first
 */
public record Timeline(long id, String program, List<Segment> segments) {
    /** A long history keeps at least so many events of its beginning and of its end. */
    static final int FIRST_EVENTS = 100;

    private static final int LAST_EVENTS = 400;

    /** Those that these rows have segments of, by id. */
    static Collection<Timeline> in(List<Histories.Row> rows) {
        Map<Long, Timeline> byId = new TreeMap<>();
        for (Histories.Row row : rows) {
            HistoryRows.segments(row).forEach(segment -> byId.computeIfAbsent(
                            segment.history(), id -> new Timeline(id, row.program(), new ArrayList<>()))
                    .segments
                    .add(segment));
        }
        byId.values().forEach(timeline -> timeline.segments.sort(Comparator.comparingLong(Segment::atMillis)));
        return byId.values();
    }

    /** Where its instances are, the most telling first. It has ended if they are nowhere. */
    public List<Segment.Change> stops() {
        return Segment.sum(segments).stream()
                .filter(change -> change.by() > 0)
                .sorted(Comparator.comparing(
                                (Segment.Change change) -> change.stop().state())
                        .reversed())
                .toList();
    }

    public long startedMillis() {
        return segments.get(0).atMillis();
    }

    public long lastMillis() {
        return segments.get(segments.size() - 1).atMillis();
    }

    public Stream<Event> events() {
        return segments.stream().flatMap(segment -> segment.events().stream());
    }

    boolean isRemoved() {
        return events().anyMatch(event -> event.kind() == Event.Kind.REMOVED);
    }

    boolean hasAny(Set<String> terms) {
        Set<String> own = new HashSet<>();
        segments.forEach(segment -> SearchTerms.forEach(segment, own::add));
        return !Collections.disjoint(own, terms);
    }

    /** Without the middle of a long history. */
    public Timeline trimmed() {
        int from = 0;
        for (int events = 0; from < segments.size() && events < FIRST_EVENTS; from++) {
            events += weight(from);
        }
        int to = segments.size();
        for (int events = 0; to > from && events < LAST_EVENTS; to--) {
            events += weight(to - 1);
        }
        if (to - from < 2) {
            return this;
        }
        List<Segment> kept = new ArrayList<>(segments.subList(0, from));
        kept.add(omitting(segments.subList(from, to)));
        kept.addAll(segments.subList(to, segments.size()));
        return new Timeline(id, program, kept);
    }

    private int weight(int segment) {
        return Math.max(1, segments.get(segment).events().size());
    }

    /** With only what it began with, and where its instances are. */
    Timeline blanked() {
        Predicate<Event> isStart = event -> event.kind() == Event.Kind.STARTED || event.kind() == Event.Kind.KEY;
        return new Timeline(
                id,
                program,
                segments.stream()
                        .map(segment -> {
                            List<Event> kept = new ArrayList<>(
                                    segment.events().stream().filter(isStart).toList());
                            if (kept.size() < segment.events().size()) {
                                kept.add(Event.omitting(segment.events().stream()
                                        .filter(isStart.negate())
                                        .toList()));
                            }
                            return new Segment(id, segment.text(), segment.atMillis(), segment.changes(), kept);
                        })
                        .toList());
    }

    private Segment omitting(List<Segment> some) {
        List<Segment> eventful =
                some.stream().filter(segment -> !segment.events().isEmpty()).toList();
        List<Event> events =
                eventful.stream().flatMap(segment -> segment.events().stream()).toList();
        return new Segment(
                id,
                (eventful.isEmpty() ? some : eventful).get(0).text(),
                some.get(some.size() - 1).atMillis(),
                Segment.sum(some),
                events.isEmpty() ? events : List.of(Event.omitting(events)));
    }
}
