package io.klaimflow.runtime.store.audit;

import io.klaimflow.runtime.model.InstanceCount;
import java.util.List;
import java.util.Optional;
import java.util.OptionalLong;

/** The histories of instances, in rows that a group of them shares, and the index of the values that they began with. */
public interface Histories {
    /**
     * @param id is given when the row is added, and never again
     * @param endedMillis when the first of its histories may have ended; 0 asks for pruning at once
     * @param segments as {@link Segment#appendTo} writes them, with {@code atMillis} as their base
     */
    record Row(
            long id,
            long group,
            String program,
            String text,
            long atMillis,
            OptionalLong endedMillis,
            String segments) {}

    /**
     * Says that a group has histories that began with values which have this stem.
     *
     * @param atMillis when the first of them began, and {@code history} its id
     * @param endings has a bit for what follows the stem in each value
     */
    record Term(String stem, long atMillis, long history, long endings, String program) {}

    void add(List<Row> rows, List<Term> terms);

    /** @throws StoreException.Outage if one of the rows is gone, because another has rewritten it */
    void remove(List<Row> rows, List<Term> terms);

    /** Oldest first. */
    List<Row> rows(long group);

    /** Those with one of the endings that come after the given one, newest first. */
    List<Term> terms(Term after, int limit);

    /** Groups that have a row whose {@code endedMillis} is at most that. Some may come twice. */
    List<Long> due(String program, long endedMillis, int limit);

    /** The ids of the first rows that hold an instance of the history. It reads the whole table of that kind. */
    List<Long> holders(InstanceCount.Kind kind, long history, int limit);

    /** The rule that the program last ran with. */
    Optional<HistoryRule> rule(String program);

    void setRule(String program, HistoryRule rule);
}
