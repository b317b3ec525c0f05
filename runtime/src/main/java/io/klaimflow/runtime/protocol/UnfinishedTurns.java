package io.klaimflow.runtime.protocol;

import io.klaimflow.runtime.instance.Instance;
import io.klaimflow.runtime.instance.Payload;
import io.klaimflow.runtime.instance.SharedValues;
import io.klaimflow.runtime.machine.Machine;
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
record UnfinishedTurns(Lane lane) {
    private static final int CHUNK_INSTANCES = 256;

    private static long rank(long txid, boolean byLastStage) {
        return 2 * txid + (byLastStage ? 1 : 0);
    }

    boolean any(Transaction transaction) {
        return transaction.continuations().firstRank(lane.stream()).isPresent();
    }

    /** Whether the first of them have just come round, and so may be between a read in one database and a write there. */
    boolean haveComeRound(Transaction transaction) {
        return transaction.continuations().firstRank(lane.stream()).orElse(0) % 2 == 1;
    }

    /** How many instances of the batch had to wait for an earlier one. */
    long stalledIn(Transaction transaction, long txid) {
        return transaction.continuations().stalled(lane.stream(), rank(txid, true));
    }

    /** Runs as many as there is room for, and gives the hashes of the large values that they came with. */
    Set<String> resume(Transaction transaction, Machine machine, SharedValues values) {
        Set<String> references = new HashSet<>();
        while (machine.hasRoom()) {
            Payload payload = take(transaction, values).orElse(null);
            if (payload == null) {
                break;
            }
            references.addAll(payload.references());
            payload.instances().forEach(machine::admit);
            machine.run();
        }
        return references;
    }

    void add(Transaction transaction, List<Instance> instances, long txid, boolean byLastStage, SharedValues values) {
        List<Continuations.Chunk> chunks = new ArrayList<>();
        for (int from = 0; from < instances.size(); from += CHUNK_INSTANCES) {
            List<Instance> some = instances.subList(from, Math.min(instances.size(), from + CHUNK_INSTANCES));
            int stalled = (int) some.stream()
                    .filter(instance -> instance.itinerary.stalled())
                    .count();
            some.forEach(instance -> instance.itinerary = instance.itinerary.stalled(false));
            byte[] payload = Payload.encode(some, values, hash -> true);
            Payload.retain(payload, values);
            chunks.add(new Continuations.Chunk(rank(txid, byLastStage), some.size(), stalled, payload));
        }
        transaction.continuations().add(lane.deployment().plan().program(), lane.stream(), chunks);
    }

    /** Moves the first chunk to the ready queue, where its instances go on in no particular order. */
    void release(Transaction transaction) {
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

    private Optional<Payload> take(Transaction transaction, SharedValues values) {
        return transaction.continuations().take(lane.stream()).map(chunk -> {
            Payload.release(chunk.payload(), values);
            return Payload.decode(chunk.payload(), lane.deployment().texts(), values);
        });
    }
}
