package io.klaimflow.runtime.event;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** What one transaction has to add to one history. Most are dropped unwritten, so adding to it is cheap. */
public final class EventLog {
    /** A long turn keeps this many events of its beginning, and at least as many of its end. */
    private static final int KEPT = 100;

    /** Each time that a history has grown by this much, it is due to be trimmed. */
    private static final int TRIM_EVERY = 256;

    /** A longer history is written, or a loop across databases would carry all of it in each round. */
    private static final int MOST_CARRIED = 32;

    /** What an event takes beside its values. */
    private static final int EVENT_WEIGHT = 20;

    /** The events up to one of them. It never changes, so going back to it undoes those that came later. */
    public record Entry(@Nullable Entry previous, int size, long weight, String text, Event event) {}

    /** 0 unless it is to be written. */
    public long id;

    /** How many of its instances go on with the batch. */
    public int leaving;

    private long atMillis;
    private int count;
    private long countedWeight;
    private boolean needsTrim;
    private final String text;
    private String unwritten = "";
    private @Nullable Entry last;
    private List<Segment.Change> changes = List.of();
    private List<Event> retracted = List.of();

    public EventLog(String text, long nowMillis) {
        this.text = text;
        this.atMillis = nowMillis;
    }

    /** Takes up one of the history's instances. */
    public void resume(HistoryRef ref) {
        atMillis = Math.max(atMillis, ref.atMillis() + 1);
        count = Math.max(count, ref.count());
        if (ref.id() == 0) {
            unwritten = ref.unwritten();
        } else {
            change(ref.stop(), -1);
        }
    }

    /** Leaves one of its instances there. The history must have its id. */
    public HistoryRef stop(Stop stop) {
        change(stop, 1);
        grow();
        return new HistoryRef(id, atMillis, count, stop, "");
    }

    /** Hands all of the history to its one instance, unless it is long or spans two texts. */
    public @Nullable HistoryRef handOver(String instancesText, Stop stop) {
        List<Segment> segments = ownSegments();
        if (!text.equals(instancesText) || segments.size() > 1 || count >= MOST_CARRIED) {
            return null;
        }
        StringBuilder lines = new StringBuilder(unwritten);
        segments.get(0).appendTo(lines, 0);
        return new HistoryRef(0, atMillis, count, stop, lines.toString());
    }

    private void change(Stop stop, int by) {
        changes = changes.isEmpty() ? new ArrayList<>(2) : changes;
        for (int i = 0; i < changes.size(); i++) {
            if (changes.get(i).stop().equals(stop)) {
                changes.set(i, new Segment.Change(stop, changes.get(i).by() + by));
                return;
            }
        }
        changes.add(new Segment.Change(stop, by));
    }

    private void grow() {
        count = (count + 1) & Integer.MAX_VALUE;
        needsTrim |= count % TRIM_EVERY == 0;
    }

    public boolean needsTrim() {
        return needsTrim;
    }

    public void add(String eventsText, Event event) {
        grow();
        append(eventsText, event);
        if (size() >= 4 * KEPT) {
            List<Entry> all = entries();
            last = all.get(KEPT - 1);
            append(
                    all.get(KEPT).text,
                    Event.omitting(all.subList(KEPT, 3 * KEPT).stream()
                            .map(Entry::event)
                            .toList()));
            all.subList(3 * KEPT, all.size()).forEach(entry -> append(entry.text, entry.event));
        }
    }

    private void append(String eventsText, Event event) {
        long weight = weight() + EVENT_WEIGHT;
        for (int i = 0; i < event.values().size(); i++) {
            weight += event.values().get(i).weight();
        }
        last = new Entry(last, size() + 1, weight, eventsText, event);
    }

    private long weight() {
        return last == null ? 0 : last.weight;
    }

    /** By how much its weight has changed since the last call. */
    public long takeGrowth() {
        long before = countedWeight;
        countedWeight = weight() + unwritten.length();
        return countedWeight - before;
    }

    private int size() {
        return last == null ? 0 : last.size;
    }

    public @Nullable Entry mark() {
        return last;
    }

    /** A death stays. It is another instance's, whose row a table has refused meanwhile. */
    public void undoTo(@Nullable Entry mark) {
        List<Entry> deaths = new ArrayList<>(0);
        for (Entry entry = last; entry != null && entry.size > (mark == null ? 0 : mark.size); entry = entry.previous) {
            if (entry.event.kind() == Event.Kind.DIED) {
                deaths.add(0, entry);
            }
        }
        last = mark;
        deaths.forEach(death -> append(death.text, death.event));
    }

    /** Takes back an effect that the database has refused after others have followed it. */
    public void retract(Event event) {
        retracted = Stream.concat(retracted.stream(), Stream.of(event)).toList();
    }

    private List<Entry> entries() {
        Entry[] entries = new Entry[size()];
        for (Entry entry = last; entry != null; entry = entry.previous) {
            entries[entry.size - 1] = entry;
        }
        return Arrays.asList(entries);
    }

    public List<Segment> segments() {
        return unwritten.isEmpty()
                ? ownSegments()
                : Stream.concat(Segment.parse(unwritten, id, text, 0).stream(), ownSegments().stream())
                        .toList();
    }

    /** One for each text that the events are in. The last has the changes. */
    private List<Segment> ownSegments() {
        List<Segment> segments = new ArrayList<>(1);
        List<Event> events = new ArrayList<>(size());
        String current = text;
        for (Entry entry : entries()) {
            if (!entry.text.equals(current) && !events.isEmpty()) {
                segments.add(new Segment(id, current, atMillis + segments.size(), List.of(), events));
                events = new ArrayList<>();
            }
            current = entry.text;
            if (!isRetracted(entry.event)) {
                events.add(entry.event);
            }
        }
        segments.add(new Segment(id, current, atMillis + segments.size(), changes, events));
        return segments;
    }

    @SuppressWarnings("ReferenceEquality") // An equal effect may have been made before.
    private boolean isRetracted(Event event) {
        return !retracted.isEmpty() && retracted.stream().anyMatch(other -> other == event);
    }
}
