package io.klaimflow.runtime.event;

import io.klaimflow.lang.value.Json;
import io.klaimflow.lang.value.Value;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/**
 * What one transaction adds to one history. Segments are only ever added, and the sum of their changes says where the history's
 * instances are, in whichever stores and order they are read.
 *
 * @param text the id of the one that the events' positions are in
 */
public record Segment(long history, String text, long atMillis, List<Change> changes, List<Event> events) {
    /** So many more instances are at the stop, or fewer. */
    public record Change(Stop stop, int by) {}

    /** Histories that began together have neighbouring ids, and tend to move together. So a group of them shares its rows. */
    public static final int GROUP_SIZE = 64;

    public static long groupOf(long history) {
        return history / GROUP_SIZE;
    }

    /** Whether it leaves no instance anywhere, and so may be the last. */
    public boolean mayBeLast() {
        for (Change change : changes) {
            if (change.by > 0) {
                return false;
            }
        }
        return !changes.isEmpty() || events.isEmpty() || events.get(0).kind() != Event.Kind.ATTEMPT;
    }

    /** Adds up changes, and leaves out those that come to nothing. */
    public static List<Change> sum(List<Segment> segments) {
        Map<Stop, Integer> sums = new LinkedHashMap<>();
        segments.forEach(
                segment -> segment.changes.forEach(change -> sums.merge(change.stop, change.by, Integer::sum)));
        return sums.entrySet().stream()
                .filter(sum -> sum.getValue() != 0)
                .map(sum -> new Change(sum.getKey(), sum.getValue()))
                .toList();
    }

    /** Writes a line of JSON: {@code [place in the group, time after the base, "w12", 1, ..., ["s", position, value, ...], ...]}. */
    public void appendTo(StringBuilder out, long baseMillis) {
        out.append('[').append(history % GROUP_SIZE).append(',').append(atMillis - baseMillis);
        for (Change change : changes) {
            change.stop.appendTo(out.append(",\""));
            out.append("\",").append(change.by);
        }
        for (Event event : events) {
            out.append(",[\"").append(event.kind().letter).append("\",").append(event.position());
            for (Value value : event.values()) {
                Json.append(out.append(','), value);
            }
            out.append(']');
        }
        out.append("]\n");
    }

    /** @param first the id of the history that has place 0 */
    public static List<Segment> parse(String lines, long first, String text, long baseMillis) {
        return lines.lines()
                .map(Json::parseRow)
                .map(row -> {
                    List<Change> changes = new ArrayList<>();
                    List<Event> events = new ArrayList<>();
                    int next = 2;
                    while (next < row.size()) {
                        Value part = row.get(next++);
                        if (part instanceof Value.Str stop) {
                            changes.add(new Change(
                                    Stop.parse(stop.value(), 0, stop.value().length()), (int) number(row.get(next++))));
                        } else {
                            List<Value> items = ((Value.Seq) part).items();
                            events.add(new Event(
                                    Event.Kind.of(
                                            ((Value.Str) items.get(0)).value().charAt(0)),
                                    (int) number(items.get(1)),
                                    items.subList(2, items.size())));
                        }
                    }
                    return new Segment(
                            first + number(row.get(0)), text, baseMillis + number(row.get(1)), changes, events);
                })
                .toList();
    }

    private static long number(Value value) {
        return ((Value.Num) value).value().longValue();
    }
}
