package io.klaimflow.runtime.history;

import io.klaimflow.runtime.event.Segment;
import io.klaimflow.runtime.store.Store;
import io.klaimflow.runtime.store.audit.Histories;
import java.util.HashSet;
import java.util.Iterator;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.BiFunction;
import java.util.function.Consumer;
import java.util.function.Predicate;
import java.util.stream.Stream;

/** Reads histories from some stores. */
public record HistorySearch(List<Store> stores) {
    private static final int PAGE = 200;

    public Optional<Timeline> get(long id) {
        return group(Segment.groupOf(id))
                .filter(timeline -> timeline.id() == id)
                .findFirst();
    }

    /**
     * Hands over those that began with the value, each once. For each store and each way to read the value, the newest come first.
     *
     * @param most how many are enough of each such series
     */
    public void find(String value, long most, Predicate<String> ofProgram, Consumer<Timeline> sink) {
        Set<String> terms = SearchTerms.sought(value);
        Set<Long> seen = new HashSet<>();
        for (Store store : stores) {
            for (String term : terms) {
                long found = 0;
                for (Iterator<Histories.Term> entries = entries(store, term); found < most && entries.hasNext(); ) {
                    Histories.Term entry = entries.next();
                    long group = Segment.groupOf(entry.history());
                    if (ofProgram.test(entry.program()) && seen.add(group)) {
                        List<Timeline> matches = group(group)
                                .filter(timeline -> timeline.hasAny(terms))
                                .toList();
                        matches.forEach(sink);
                        found += matches.size();
                    }
                }
            }
        }
    }

    private static Iterator<Histories.Term> entries(Store store, String term) {
        BiFunction<Long, Long, List<Histories.Term>> before =
                (atMillis, history) -> store.read(transaction -> transaction
                        .histories()
                        .terms(
                                new Histories.Term(
                                        SearchTerms.stem(term), atMillis, history, SearchTerms.ending(term), ""),
                                PAGE));
        return Stream.iterate(
                        before.apply(Long.MAX_VALUE, Long.MAX_VALUE),
                        page -> !page.isEmpty(),
                        page -> page.size() < PAGE
                                ? List.of()
                                : before.apply(
                                        page.get(PAGE - 1).atMillis(),
                                        page.get(PAGE - 1).history()))
                .flatMap(List::stream)
                .iterator();
    }

    private Stream<Timeline> group(long group) {
        return Timeline.in(stores.stream()
                        .flatMap(store -> store
                                .read(transaction -> transaction.histories().rows(group))
                                .stream())
                        .toList())
                .stream()
                .filter(timeline -> !timeline.isRemoved());
    }
}
