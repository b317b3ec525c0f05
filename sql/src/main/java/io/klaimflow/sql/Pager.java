package io.klaimflow.sql;

import io.klaimflow.runtime.model.Page;
import io.klaimflow.runtime.model.Seek;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Sorts the rows that answer a list of seeks into pages, within a budget of bytes. Rows come seek by seek, and by id. */
final class Pager<T> {
    private static final class Draft<T> {
        final List<T> rows = new ArrayList<>();
        final int wanted;
        long lastId;
        int seen;

        Draft(Seek<?> seek) {
            wanted = seek.rows();
            lastId = seek.afterId();
        }
    }

    private final List<Draft<T>> drafts = new ArrayList<>();
    private long bytesLeft;
    private int latestSeek;

    Pager(List<? extends Seek<?>> seeks, long maxBytes) {
        seeks.forEach(seek -> drafts.add(new Draft<>(seek)));
        bytesLeft = Math.max(0, maxBytes);
    }

    boolean hasRoom() {
        return bytesLeft >= 0;
    }

    boolean wants(int seek) {
        Draft<T> draft = drafts.get(seek);
        return hasRoom() && draft.rows.size() < draft.wanted;
    }

    /** @param row null for one that is passed over */
    void add(int seek, long id, long bytes, @Nullable T row) {
        Draft<T> draft = drafts.get(seek);
        draft.lastId = id;
        draft.seen++;
        if (row != null) {
            draft.rows.add(row);
        }
        bytesLeft -= bytes;
        latestSeek = seek;
    }

    List<Page<T>> pages() {
        List<Page<T>> pages = new ArrayList<>(drafts.size());
        for (Draft<T> draft : drafts) {
            boolean cutShort = bytesLeft < 0 && pages.size() >= latestSeek;
            pages.add(new Page<>(draft.rows, draft.lastId, cutShort || draft.seen >= draft.wanted));
        }
        return pages;
    }
}
