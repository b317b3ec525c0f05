package io.klaimflow.runtime.protocol.source;

import io.klaimflow.runtime.interpreter.TurnScheduler;
import io.klaimflow.runtime.model.StoredInstance;
import io.klaimflow.runtime.store.Transaction;
import java.util.List;

/**
 * The sources of one batch.
 *
 * @param confined see {@link StageLocks}
 */
public record BatchSources(List<Source> sources, boolean confined) {
    /** For the instances of calls that the transaction has recorded as over. */
    public static BatchSources ofReplies(List<StoredInstance> instances) {
        return new BatchSources(List.of(new ReplySource(instances)), false);
    }

    public void begin(Transaction transaction, int room) {
        sources.forEach(source -> source.begin(transaction, room));
    }

    /** The sources take turns at going first. Gives how many turns began, apart from those of tuples that had been taken before. */
    public int fill(Transaction transaction, TurnScheduler scheduler, long txid) {
        // Scrambled, so that no other rhythm of txids can keep one source last.
        long turn = (txid * 0x9E3779B97F4A7C15L) >>> 40;
        int taken = 0;
        for (int i = 0; i < sources.size() && scheduler.hasRoom(); i++) {
            Source source = sources.get(Math.floorMod(turn + i, sources.size()));
            int before = scheduler.takenUp();
            source.fill(transaction, scheduler, turn / sources.size());
            taken += source instanceof HeldSource ? 0 : scheduler.takenUp() - before;
        }
        return taken;
    }

    public boolean haveDistributed() {
        return sources.stream().anyMatch(Source::hasDistributed);
    }
}
