package io.klaimflow.sql;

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

/** Answers seeks of which only some can share a query. */
final class SeekGroups {
    interface Query<G> {
        List<Page<Spaces.Row>> answer(G group, List<Seek<List<Value>>> seeks, long maxBytes);
    }

    private SeekGroups() {}

    /** See {@link Spaces#find}. */
    static <G> List<Page<Spaces.Row>> answer(
            List<Seek<List<Value>>> seeks, Function<Seek<List<Value>>, G> grouping, long maxBytes, Query<G> query) {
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
