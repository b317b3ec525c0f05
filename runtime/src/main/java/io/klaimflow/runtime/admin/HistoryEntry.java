package io.klaimflow.runtime.admin;

import io.klaimflow.lang.code.SourceLine;
import io.klaimflow.lang.code.Step;
import io.klaimflow.lang.value.Json;
import io.klaimflow.lang.value.Value;
import io.klaimflow.runtime.event.Event;
import io.klaimflow.runtime.program.ProgramText;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.EnumSet;
import java.util.List;
import java.util.Set;
import java.util.stream.Collectors;

/**
 * An event of a history, in words.
 *
 * @param text the id of the one that the line is in
 * @param values the tuple, request or reply, abridged
 * @param detail all that the event adds to its action, those values included
 */
public record HistoryEntry(
        long atMillis, String kind, String text, SourceLine line, String action, List<Value> values, String detail) {
    private static final Set<Event.Kind> WITH_TUPLE = EnumSet.of(
            Event.Kind.STARTED,
            Event.Kind.MATCHED,
            Event.Kind.PUT,
            Event.Kind.CHILD,
            Event.Kind.CALLED,
            Event.Kind.REPLIED);

    static HistoryEntry of(Event event, ProgramText text, long atMillis) {
        Step step = text.at(event.position());
        List<Value> values = event.values();
        boolean hasLine = event.kind() == Event.Kind.ERROR || event.kind() == Event.Kind.DIED;
        int line = hasLine ? (int) event.number(0) : step.line();
        String detail =
                switch (event.kind()) {
                    case STARTED, MATCHED, PUT, CHILD, CALLED, REPLIED -> values.isEmpty() ? "" : spell(values);
                    case KEY -> event.text(0);
                    case HELD -> "until its key is free";
                    case RETURNED -> "no trigger matches it any more, so it is back in its space";
                    case UNMATCHED -> "nothing matches";
                    case GATHERED, DELETED -> event.number(0) + (event.number(0) == 1 ? " match" : " matches");
                    case BRANCH -> Json.write(values.get(0));
                    case WAITING ->
                        values.isEmpty()
                                ? ""
                                : "until "
                                        + Instant.ofEpochMilli(event.number(0)).truncatedTo(ChronoUnit.SECONDS);
                    case TIMER -> "the time is up";
                    case ATTEMPT ->
                        (event.number(0) == 0 ? "not sent: " : "number " + event.number(0) + " failed: ")
                                + event.text(1);
                    case ERROR, DIED -> event.text(1);
                    case CANCELLED ->
                        values.stream()
                                .map(value -> value instanceof Value.Str reason
                                        ? reason.value()
                                        : value instanceof Value.Seq tuple ? spell(tuple.items()) : Json.write(value))
                                .collect(Collectors.joining(": "));
                    case RETRIED, DROPPED -> "by an operator";
                    case OMITTED ->
                        event.number(0) + (event.number(0) == 1 ? " event is" : " events are") + " not kept";
                    case REMOVED -> "";
                };

        return new HistoryEntry(
                atMillis,
                event.kind().word(),
                text.id(),
                new SourceLine(text.program().fileAt(step.position()), line),
                event.kind() == Event.Kind.OMITTED ? "" : text.actionAt(step, line),
                WITH_TUPLE.contains(event.kind()) ? values : List.of(),
                detail);
    }

    /** For a place that no event tells of. */
    static HistoryEntry unknown(long atMillis, int line) {
        return new HistoryEntry(atMillis, "", "", new SourceLine(null, line), "", List.of(), "");
    }

    public static String spell(List<Value> tuple) {
        return tuple.stream().map(Json::write).collect(Collectors.joining(", ", "(", ")"));
    }
}
