package io.klaimflow.runtime.protocol;

import io.klaimflow.runtime.machine.Machine;
import io.klaimflow.runtime.plan.Flow;
import io.klaimflow.runtime.store.Transaction;

/** Where a flow's batches come from. */
public sealed interface Source permits TriggerSource, ResumeSource {
    /** When there is something to take: {@link #NOW}, the time of a timer, or {@link #NEVER}. It changes nothing. */
    long dueMillis(Transaction transaction);

    long NOW = Long.MIN_VALUE;
    long NEVER = Long.MAX_VALUE;

    /** Takes what the batch with this txid is made of from the store, and admits it. */
    void fill(Transaction transaction, Machine machine, int room, long txid);

    static Source of(Lane lane, World world) {
        Deployment deployment = lane.deployment();
        return lane.flow().kind() == Flow.Kind.TRIGGER
                ? new TriggerSource(deployment.texts().newest(), lane.flow(), world)
                : new ResumeSource(deployment, lane.flow());
    }
}
