package io.klaimflow.runtime.event;

import org.jspecify.annotations.Nullable;

/**
 * What an instance carries of its history from one transaction to the next. Its children share that history.
 *
 * @param id 0 while nothing has been written, since the instance may yet go straight through
 * @param atMillis the time of its last segment. The next is later whatever the clocks say, which orders them across stores.
 * @param count about how many events have been recorded
 * @param stop where the history has it
 * @param unwritten the segments so far, if the id is 0
 */
public record HistoryRef(long id, long atMillis, int count, Stop stop, String unwritten) {
    public static final int RADIX = 36;

    /** As users see it. */
    public static String spell(long id) {
        return Long.toString(id, RADIX);
    }

    /** The id of the history, as users see it, if it has been written. */
    public static @Nullable String idOf(@Nullable HistoryRef ref) {
        return ref == null || ref.id == 0 ? null : spell(ref.id);
    }

    public String encode() {
        StringBuilder out = new StringBuilder(40 + unwritten.length())
                .append(id)
                .append(':')
                .append(atMillis)
                .append(':')
                .append(count)
                .append(':');
        stop.appendTo(out);
        return out.append(':').append(unwritten).toString();
    }

    public static HistoryRef decode(String text) {
        int time = text.indexOf(':') + 1;
        int count = text.indexOf(':', time) + 1;
        int stop = text.indexOf(':', count) + 1;
        int rest = text.indexOf(':', stop) + 1;
        return new HistoryRef(
                Long.parseLong(text, 0, time - 1, 10),
                Long.parseLong(text, time, count - 1, 10),
                Integer.parseInt(text, count, stop - 1, 10),
                Stop.parse(text, stop, rest - 1),
                text.substring(rest));
    }
}
