package io.klaimflow.runtime.store;

import io.klaimflow.lang.value.Pattern;
import io.klaimflow.lang.value.Value;
import java.util.List;
import java.util.Map;

/**
 * A {@link UserTable}'s rows as tuples. The oldest is the one with the lowest primary key. A row's id stands for its primary
 * key in this object alone and says nothing of order; a seek's {@code afterId} is {@link Seek#START} or the {@code lastId}
 * of an earlier page for the same key, with no change through this object in between.
 */
public interface UserRows extends Shelf {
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
}
