package io.klaimflow.runtime.store;

import io.klaimflow.lang.value.Pattern;
import io.klaimflow.lang.value.Value;
import io.klaimflow.runtime.model.Limit;
import io.klaimflow.runtime.model.Seek;
import io.klaimflow.runtime.model.UserTable;
import java.util.List;
import java.util.Map;
import java.util.Set;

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
     */
    record Traits(String identity, boolean putsSpread, boolean deletesSpread, Set<String> references) {}

    Traits traits();

    /** Whether the value, put into that field, is certain to read back as it is, and to be equal to no other. */
    boolean keepsExactly(int field, Value value);

    /** From now on, rows that are found stay locked against every other writer until the transaction ends. */
    void lockWhatIsFound();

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
