package io.klaimflow.runtime.store;

import io.klaimflow.lang.value.Bound;
import io.klaimflow.lang.value.Pattern;
import io.klaimflow.lang.value.Value;
import io.klaimflow.runtime.model.Limit;
import io.klaimflow.runtime.model.Seek;
import io.klaimflow.runtime.model.UserTable;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/**
 * A {@link UserTable}'s rows as tuples. The oldest is the one with the lowest primary key. A row's id stands for its primary
 * key in this object alone and says nothing of order; a seek's {@code afterId} is {@link Seek#START} or the {@code lastId}
 * of an earlier page for the same key, with no change to that key's rows in between.
 */
public interface UserRows extends RowSource {
    /**
     * What writing to the table can do beyond the row that is written.
     *
     * @param identity the same for every name of the table, and for its partitions
     * @param putsSpread whether a put can change other rows, or be changed itself, as by a trigger or a cascade
     * @param references the identities of the tables that its foreign keys refer to
     * @param isView whether it is a view or a foreign table. That can only be read, and a write to any table may change it.
     * @param hasBuckets whether the locality's first field divides the table's rows into {@link Buckets}. It has to be the same
     *     column for every locality, and so is the first of the primary key.
     */
    record Traits(
            String identity,
            boolean putsSpread,
            boolean deletesSpread,
            Set<String> references,
            boolean isView,
            boolean hasBuckets) {
        /** Whether neither a trigger nor a foreign key lets one row's put see another's. */
        public boolean hasIndependentPuts() {
            return !putsSpread && !references.contains(identity);
        }
    }

    /**
     * A row, and how to find it again.
     *
     * @param position storable text for {@link #at}, in any transaction or process. It may differ after the row has changed,
     *     though the earlier one still finds it.
     * @param unreadable why the row is past a limit of the language, if it is. The tuple is empty then.
     */
    record Found(
            String position, List<Value> tuple, @Nullable String unreadable) {}

    Traits traits();

    /** Whether the value, put into that field, is certain to read back as it is, and to be equal to no other. */
    boolean keepsExactly(int field, Value value);

    /** The pattern with its values as the table's rows read them, where a column finds one value by several spellings. */
    Pattern asRead(Pattern pattern);

    /** From now on, rows that are found stay locked against every other writer until the transaction ends. */
    void lockWhatIsFound();

    /**
     * Shows the visitor the pattern's matches, and the unreadable rows that may match, oldest first until it says false. It leaves
     * out no row for which the bounds, evaluated in order, are true or fail, and may show others. It locks nothing, and its memory
     * does not grow with the rows. The visitor may use the transaction, but not to change this table or to roll back.
     */
    void scan(Pattern pattern, List<Bound> bounds, Predicate<Found> visitor);

    /**
     * The rows as they are now, in the order given, with null for one that has gone. The list ends early after about
     * {@code maxBytes}, but never before its first element. It heeds {@link #lockWhatIsFound}.
     */
    List<@Nullable Found> at(List<String> positions, long maxBytes);

    /** The id that {@link #find} gives the same row. */
    long id(Found row);

    /**
     * Like {@link #remove}, but a row that has gone already is no error. If the table refuses one, now or at the commit, none is removed.
     *
     * @return the cause of the refusal
     */
    Optional<String> tryRemove(List<Long> ids);

    /** Like {@link #tryRemove}, but with no savepoint. If it says that a row was refused, the transaction must be rolled back. */
    boolean removeAllOrAbort(List<Long> ids);

    /** See {@link Spaces#oldest}. */
    Spaces.Rows oldest(List<Pattern> patterns, Limit limit);

    /** See {@link Spaces#claim}. */
    Spaces.Rows claim(Pattern pattern, Limit limit);

    boolean canClaim(Pattern pattern);

    /**
     * Inserts the tuples, or upserts them if the locality marks keys, with the result of doing so one by one. A tuple that
     * the table refuses has no effect, now or at the commit, and keeps no other out.
     *
     * @return the cause of each refusal, by the tuple's index
     */
    Map<Integer, String> put(List<List<Value>> tuples);

    /** Like {@link #put}, but with no savepoint. If it says that a row was refused, the transaction must be rolled back. */
    boolean putAllOrAbort(List<List<Value>> tuples);
}
