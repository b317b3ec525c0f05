package io.klaimflow.sql.dialect;

import io.klaimflow.lang.value.Value;
import io.klaimflow.runtime.model.Page;
import io.klaimflow.runtime.model.Seek;
import io.klaimflow.runtime.store.Spaces;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** Sorts the rows that answer a list of seeks into pages, within a budget of bytes. Rows come seek by seek, and by id. */
public final class PageBuilder<T> {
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

    public PageBuilder(List<? extends Seek<?>> seeks, long maxBytes) {
        seeks.forEach(seek -> drafts.add(new Draft<>(seek)));
        bytesLeft = Math.max(0, maxBytes);
    }

    public boolean hasRoom() {
        return bytesLeft >= 0;
    }

    public boolean wants(int seek) {
        Draft<T> draft = drafts.get(seek);
        return hasRoom() && draft.rows.size() < draft.wanted;
    }

    /** @param row null for one that is passed over */
    public void add(int seek, long id, long bytes, @Nullable T row) {
        Draft<T> draft = drafts.get(seek);
        draft.lastId = id;
        draft.seen++;
        if (row != null) {
            draft.rows.add(row);
        }
        bytesLeft -= bytes;
        latestSeek = seek;
    }

    public List<Page<T>> pages() {
        List<Page<T>> pages = new ArrayList<>(drafts.size());
        for (Draft<T> draft : drafts) {
            boolean cutShort = bytesLeft < 0 && pages.size() >= latestSeek;
            pages.add(new Page<>(draft.rows, draft.lastId, cutShort || draft.seen >= draft.wanted));
        }
        return pages;
    }

    public interface GroupQuery<G> {
        List<Page<Spaces.Row>> answer(G group, List<Seek<List<Value>>> seeks, long maxBytes);
    }

    /** Answers seeks with one query for each group that can share one, and gives the pages in the order of the seeks. */
    public static <G> List<Page<Spaces.Row>> inGroups(
            List<Seek<List<Value>>> seeks,
            Function<Seek<List<Value>>, G> grouping,
            long maxBytes,
            GroupQuery<G> query) {
        Map<G, List<Integer>> groups = IntStream.range(0, seeks.size())
                .boxed()
                .collect(Collectors.groupingBy(i -> grouping.apply(seeks.get(i))));
        List<Page<Spaces.Row>> pages =
                new ArrayList<>(Collections.nCopies(seeks.size(), new Page<>(List.of(), Seek.START, false)));
        groups.forEach((group, indexes) -> {
            Iterator<Page<Spaces.Row>> found = query.answer(
                            group, indexes.stream().map(seeks::get).toList(), maxBytes / groups.size())
                    .iterator();
            indexes.forEach(i -> pages.set(i, found.next()));
        });
        return pages;
    }
}
