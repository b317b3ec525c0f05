package io.klaimflow.runtime.history;

import io.klaimflow.lang.value.Value;
import io.klaimflow.runtime.event.Event;
import io.klaimflow.runtime.event.EventLog;
import io.klaimflow.runtime.event.HistoryRef;
import io.klaimflow.runtime.event.Segment;
import io.klaimflow.runtime.event.Stop;
import io.klaimflow.runtime.instance.SecretMask;
import io.klaimflow.runtime.model.Due;
import io.klaimflow.runtime.model.StoredInstance;
import io.klaimflow.runtime.store.Transaction;
import io.klaimflow.runtime.store.audit.Histories;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.OptionalLong;
import java.util.Set;
import java.util.function.ToLongFunction;
import org.jspecify.annotations.Nullable;

/** Turns segments into rows and index entries, and back. */
public final class HistoryRows {
    private record Sharing(long group, String text) {}

    private final List<Histories.Row> rows = new ArrayList<>();
    private final List<Histories.Term> terms = new ArrayList<>();

    /** @param endedMillis gives {@link Histories.Row#endedMillis} for one segment, or {@link Due#NEVER} */
    void add(String program, List<Segment> segments, ToLongFunction<Segment> endedMillis) {
        Map<Sharing, List<Segment>> byRow = new LinkedHashMap<>();
        for (Segment segment : segments) {
            byRow.computeIfAbsent(
                            new Sharing(Segment.groupOf(segment.history()), segment.text()),
                            unseen -> new ArrayList<>())
                    .add(segment);
        }
        byRow.forEach((sharing, own) -> {
            long atMillis = own.get(0).atMillis();
            long ended = Due.NEVER;
            StringBuilder lines = new StringBuilder(64 * own.size());
            for (Segment segment : own) {
                segment.appendTo(lines, atMillis);
                ended = Math.min(ended, endedMillis.applyAsLong(segment));
            }
            rows.add(new Histories.Row(
                    0,
                    sharing.group(),
                    program,
                    sharing.text(),
                    atMillis,
                    ended == Due.NEVER ? OptionalLong.empty() : OptionalLong.of(ended),
                    SecretMask.withoutSigningSecrets(lines.toString())));
            terms.addAll(terms(program, own));
        });
    }

    void write(Transaction transaction) {
        transaction.histories().add(rows, terms);
    }

    /** The index entries of one row's segments. They follow from those alone, so that they can be removed with the row. */
    static Collection<Histories.Term> terms(String program, List<Segment> segments) {
        Map<String, Histories.Term> byStem = new HashMap<>();
        for (Segment segment : segments) {
            SearchTerms.forEach(segment, term -> {
                String stem = SearchTerms.stem(term);
                byStem.merge(
                        stem,
                        new Histories.Term(
                                stem, segment.atMillis(), segment.history(), SearchTerms.ending(term), program),
                        (first, next) -> new Histories.Term(
                                stem, first.atMillis(), first.history(), first.endings() | next.endings(), program));
            });
        }
        return byStem.values();
    }

    static List<Segment> segments(Histories.Row row) {
        return Segment.parse(row.segments(), row.group() * Segment.GROUP_SIZE, row.text(), row.atMillis());
    }

    /**
     * Records what a command does to a stored instance, and gives what that carries from now on.
     *
     * @param to where it is left, or null if it ends
     */
    public static @Nullable HistoryRef move(
            Transaction transaction,
            String program,
            StoredInstance instance,
            @Nullable Stop to,
            Event.Kind kind,
            List<Value> values) {
        HistoryRef from = instance.history();
        if (from == null || from.id() == 0) {
            return from;
        }
        EventLog log = new EventLog(instance.text(), System.currentTimeMillis());
        log.id = from.id();
        log.resume(from);
        log.add(instance.text(), new Event(kind, instance.position(), values));
        HistoryRef moved = to == null ? null : log.stop(to);
        write(transaction, program, List.of(log));
        return moved;
    }

    /**
     * Records a failed attempt at the instance's call, which stays where it is.
     *
     * @param attempt 0 for one that does not count, since it could not even be prepared
     */
    public static void attemptFailed(
            Transaction transaction,
            String program,
            StoredInstance instance,
            int attempt,
            String cause,
            long nowMillis) {
        // The instance does not count these events, so now and then one asks for the history to be trimmed.
        note(
                transaction,
                program,
                instance,
                Event.Kind.ATTEMPT,
                List.of(Value.Num.of(attempt), new Value.Str(cause)),
                nowMillis,
                (attempt == 0 ? nowMillis : attempt) % Timeline.FIRST_EVENTS == 0);
    }

    /** Records that a command has brought the next attempt at the instance's call forward. */
    public static void callRetried(Transaction transaction, String program, StoredInstance instance) {
        note(transaction, program, instance, Event.Kind.RETRIED, List.of(), System.currentTimeMillis(), true);
    }

    private static void note(
            Transaction transaction,
            String program,
            StoredInstance instance,
            Event.Kind kind,
            List<Value> values,
            long nowMillis,
            boolean asksForTrim) {
        HistoryRef ref = instance.history();
        if (ref != null) {
            Event event = new Event(kind, instance.position(), Abridgement.of(values, false));
            HistoryRows added = new HistoryRows();
            added.add(
                    program,
                    List.of(new Segment(
                            ref.id(),
                            instance.text(),
                            Math.max(nowMillis, ref.atMillis() + 1),
                            List.of(),
                            List.of(event))),
                    segment -> asksForTrim ? 0 : Due.NEVER);
            added.write(transaction);
        }
    }

    static void write(Transaction transaction, String program, Collection<EventLog> logs) {
        List<Segment> segments = new ArrayList<>(logs.size());
        Set<Long> toTrim = new HashSet<>();
        for (EventLog log : logs) {
            segments.addAll(log.segments());
            if (log.needsTrim()) {
                toTrim.add(log.id);
            }
        }
        HistoryRows added = new HistoryRows();
        added.add(
                program,
                segments,
                segment -> !toTrim.isEmpty() && toTrim.contains(segment.history())
                        ? 0
                        : segment.mayBeLast() ? segment.atMillis() : Due.NEVER);
        added.write(transaction);
    }
}
