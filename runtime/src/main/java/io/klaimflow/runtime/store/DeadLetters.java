package io.klaimflow.runtime.store;

import io.klaimflow.runtime.model.CauseCount;
import io.klaimflow.runtime.model.Limit;
import io.klaimflow.runtime.model.Parent;
import io.klaimflow.runtime.model.StoredInstance;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** Instances that an error stopped. */
public interface DeadLetters {
    /**
     * @param instance where a retry goes on
     * @param line of the action that failed, which inside {@code atomic} is not where a retry goes on
     * @param inDoubt whether the action may have taken effect
     * @param refused input that could not even start an instance, as it came; such a letter cannot be retried
     */
    record Letter(
            String program,
            StoredInstance instance,
            int line,
            String cause,
            boolean inDoubt,
            @Nullable String refused,
            long atMillis) {}

    /** Ids grow, and are never used again. */
    record Row(long id, Letter letter) {}

    void add(List<Letter> letters);

    /** Of all programs, by id. */
    List<Row> list(long afterId, Limit limit);

    /** Removes and gives the letter. Of two transactions that try, one gets it. */
    Optional<Letter> take(long id);

    List<CauseCount> causes(String program);

    /** The parents of the program's letters that run under a key, each once. */
    List<Parent> keyedParents(String program);
}
