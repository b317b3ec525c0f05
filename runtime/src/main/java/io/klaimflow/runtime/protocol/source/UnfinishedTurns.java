package io.klaimflow.runtime.protocol.source;

import io.klaimflow.runtime.instance.BatchPayload;
import io.klaimflow.runtime.instance.Instance;
import io.klaimflow.runtime.instance.SharedValues;
import io.klaimflow.runtime.interpreter.TurnScheduler;
import io.klaimflow.runtime.protocol.lane.Lane;
import io.klaimflow.runtime.store.Continuations;
import io.klaimflow.runtime.store.Transaction;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;

/**
 * What a lane's batches have left of their turns: the rest of a long one, or instances that have to go round a circular flow
 * again. The source takes them before anything new, so the next tuple never comes between. They are a stack: what a batch leaves
 * comes before what earlier batches left, and what its last stage leaves before what its source did.
 */
public record UnfinishedTurns(Lane lane) {
    private static final int CHUNK_INSTANCES = 256;

    private static long rank(long txid, boolean byLastStage) {
        return 2 * txid + (byLastStage ? 1 : 0);
    }

    public boolean any(Transaction transaction) {
        return transaction.continuations().firstRank(lane.stream()).isPresent();
    }

    /** Whether the first of them have just come round, and so may be between a read in one database and a write there. */
    public boolean haveComeRound(Transaction transaction) {
        return transaction.continuations().firstRank(lane.stream()).orElse(0) % 2 == 1;
    }

    /** How many instances of the batch had to wait for an earlier one. */
    public long stalledIn(Transaction transaction, long txid) {
        return transaction.continuations().stalled(lane.stream(), rank(txid, true));
    }

    /** Runs as many as there is room for, and gives the hashes of the large values that they came with. */
    public Set<String> resume(Transaction transaction, TurnScheduler scheduler, SharedValues values) {
        Set<String> references = new HashSet<>();
        while (scheduler.hasRoom()) {
            BatchPayload payload = take(transaction, values).orElse(null);
            if (payload == null) {
                break;
            }
            references.addAll(payload.references());
            payload.instances().forEach(scheduler::admit);
            scheduler.run();
        }
        return references;
    }

    public void add(
            Transaction transaction, List<Instance> instances, long txid, boolean byLastStage, SharedValues values) {
        List<Continuations.Chunk> chunks = new ArrayList<>();
        for (int from = 0; from < instances.size(); from += CHUNK_INSTANCES) {
            List<Instance> some = instances.subList(from, Math.min(instances.size(), from + CHUNK_INSTANCES));
            int stalled = (int)
                    some.stream().filter(instance -> instance.visits.stalled()).count();
            some.forEach(instance -> instance.visits = instance.visits.stalled(false));
            byte[] payload = BatchPayload.encode(some, values, hash -> true);
            BatchPayload.retain(payload, values);
            chunks.add(new Continuations.Chunk(rank(txid, byLastStage), some.size(), stalled, payload));
        }
        transaction.continuations().add(lane.deployment().plan().program(), lane.stream(), chunks);
    }

    /** Moves the first chunk to the ready queue, where its instances go on in no particular order. */
    public void release(Transaction transaction) {
        SharedValues values = SharedValues.of(transaction, lane.deployment().values());
        take(transaction, values).ifPresent(payload -> transaction
                .ready()
                .add(
                        lane.deployment().plan().program(),
                        payload.instances().stream()
                                .map(instance -> instance.store(values))
                                .toList()));
        values.write(transaction);
    }

    private Optional<BatchPayload> take(Transaction transaction, SharedValues values) {
        return transaction.continuations().take(lane.stream()).map(chunk -> {
            BatchPayload.release(chunk.payload(), values);
            return BatchPayload.decode(chunk.payload(), lane.deployment().texts(), values);
        });
    }
}
