package io.klaimflow.runtime.event;

import io.klaimflow.lang.value.Value;
import java.util.List;
import java.util.Locale;
import java.util.stream.Stream;

/**
 * One thing that an instance did, or that happened to it.
 *
 * @param position that of its step in the text
 */
public record Event(Kind kind, int position, List<Value> values) {
    /** Each says what its values are. The letters are stored. */
    public enum Kind {
        /** The tuple, or else an object of the bindings if there are any. */
        STARTED('s'),
        /** The key, as the store spells it. */
        KEY('k'),
        HELD('h'),
        /** A held tuple went back to its space. */
        RETURNED('b'),
        /** The tuple. */
        MATCHED('m'),
        UNMATCHED('u'),
        /** The number of matches. */
        GATHERED('g'),
        /** The test's result. */
        BRANCH('i'),
        /** The tuple. */
        PUT('p'),
        /** The number of rows. */
        DELETED('x'),
        /** The deadline, if there is one. */
        WAITING('w'),
        TIMER('t'),
        /** What the child is for, if anything. */
        CHILD('f'),
        /** The request. */
        CALLED('c'),
        /** The number of the attempt that failed, and the cause. */
        ATTEMPT('a'),
        /** The reply. */
        REPLIED('r'),
        /** The line and the message of an error that a {@code try} took. */
        ERROR('e'),
        /** The reason, and the tuple of {@code until} as a list if there is one. */
        CANCELLED('n'),
        /** The line and the cause. */
        DIED('d'),
        RETRIED('y'),
        DROPPED('o'),
        /** The number of events that are no longer kept. */
        OMITTED('.'),
        /** The whole history is to go, and another store may still have a part of it. */
        REMOVED('-');

        final char letter;

        Kind(char letter) {
            this.letter = letter;
        }

        static Kind of(char letter) {
            return Stream.of(values())
                    .filter(kind -> kind.letter == letter)
                    .findFirst()
                    .orElseThrow();
        }

        /** Whether its values may be users' data, and not only the runtime's own counts and times. */
        public boolean hasData() {
            return this != BRANCH && this != WAITING && this != GATHERED && this != DELETED;
        }

        public String word() {
            return name().toLowerCase(Locale.ROOT);
        }
    }

    /** Stands for these events, some of which may stand for others. */
    public static Event omitting(List<Event> events) {
        long count = events.stream()
                .mapToLong(event -> event.kind == Kind.OMITTED ? event.number(0) : 1)
                .sum();
        return new Event(Kind.OMITTED, events.get(0).position, List.of(Value.Num.of(count)));
    }

    public long number(int index) {
        return ((Value.Num) values.get(index)).value().longValue();
    }

    public String text(int index) {
        return ((Value.Str) values.get(index)).value();
    }
}
