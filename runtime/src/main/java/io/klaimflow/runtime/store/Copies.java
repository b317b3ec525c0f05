package io.klaimflow.runtime.store;

import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** The processes that run programs. Their times are by the store's clock. */
public interface Copies {
    /** A copy that has not been heard of for this long counts as gone. */
    long SILENCE_MILLIS = 20_000;

    /**
     * @param text the id of the one that it runs
     * @param process its host and process id, for people
     * @param trouble what keeps it from working, or what ended it
     * @param servicesDown the last failure of each service that answers none of its calls
     */
    record Copy(
            String id,
            String program,
            String text,
            String process,
            boolean onCluster,
            long startedMillis,
            long beatMillis,
            @Nullable String trouble,
            Map<String, String> servicesDown,
            boolean ended) {
        public boolean isRunning(long nowMillis) {
            return !ended && nowMillis - beatMillis < SILENCE_MILLIS;
        }
    }

    /** Oldest first. */
    List<Copy> of(String program);

    void add(Copy copy);

    /** Notes a heartbeat, and says whether the copy's row was there. */
    boolean beat(String id, long nowMillis, @Nullable String trouble, Map<String, String> servicesDown, boolean ended);

    void remove(String id);

    /** Counts a commit of a copy in a stream, and gives how many of those the store has then. */
    long countCommit(String program, String copy, String stream, long nowMillis);

    /** Removes the program's counts of commits that have not changed since that time. */
    void forgetCommits(String program, long beforeMillis);
}
