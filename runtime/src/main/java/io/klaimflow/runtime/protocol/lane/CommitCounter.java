package io.klaimflow.runtime.protocol.lane;

import io.klaimflow.runtime.error.Gap;
import io.klaimflow.runtime.store.Transaction;
import java.util.Map;
import java.util.Optional;
import java.util.UUID;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.Function;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/**
 * Finds out when a store has lost a commit that this process saw acknowledged, as a standby may have after a failover. No other store
 * need have seen that commit. So the process counts its commits in each stream, both in the store and here.
 */
public final class CommitCounter {
    /** How long a store keeps a count that does not change. */
    public static final long KEPT_MILLIS = TimeUnit.DAYS.toMillis(2);

    private record Acknowledged(long commits, long atMillis) {}

    private static final class Lost extends RuntimeException {
        private static final long serialVersionUID = 1L;

        Lost() {
            super(null, null, false, false);
        }
    }

    private final String copy = UUID.randomUUID().toString();
    private final Map<String, Acknowledged> byStream = new ConcurrentHashMap<>();

    /**
     * A write at the lane's source.
     *
     * @param matters whether, by its result, the transaction has done something that must not be forgotten
     * @throws io.klaimflow.runtime.error.RunFailure if an earlier one is lost; this one is then undone
     */
    public <T> T write(Lane lane, Function<Transaction, T> work, Predicate<T> matters) {
        String program = lane.deployment().plan().program();
        AtomicReference<@Nullable Acknowledged> counted = new AtomicReference<>();
        try {
            T result = lane.source().write(transaction -> {
                T done = work.apply(transaction);
                counted.set(matters.test(done) ? count(transaction, program, lane.stream()) : null);
                return done;
            });
            Optional.ofNullable(counted.get()).ifPresent(commit -> byStream.put(lane.stream(), commit));
            return result;
        } catch (Lost lost) {
            // Other copies, and this one when it starts again, have no other way to know.
            lane.source().execute(transaction -> {
                lane.read(transaction);
                transaction.catalog().setGap(program, Gap.LOST_COMMITS, false);
            });
            throw Gap.lostCommits(lane.source().address()).stop();
        }
    }

    /** After an outage, for a lane that may have nothing to write. */
    public void check(Lane lane) {
        if (byStream.containsKey(lane.stream())) {
            write(lane, lane::read, stream -> true);
        }
    }

    private Acknowledged count(Transaction transaction, String program, String stream) {
        long now = transaction.nowMillis();
        long commits = transaction.copies().countCommit(program, copy, stream, now);
        Acknowledged last = byStream.get(stream);
        if (last != null && commits <= last.commits() && now - last.atMillis() < KEPT_MILLIS / 2) {
            throw new Lost();
        }
        return new Acknowledged(commits, now);
    }
}
