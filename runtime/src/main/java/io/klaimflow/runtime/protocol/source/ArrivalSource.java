package io.klaimflow.runtime.protocol.source;

import io.klaimflow.lang.value.Shape;
import io.klaimflow.runtime.interpreter.TurnScheduler;
import io.klaimflow.runtime.model.Due;
import io.klaimflow.runtime.model.Space;
import io.klaimflow.runtime.plan.RequiredShapes;
import io.klaimflow.runtime.protocol.lane.Lane;
import io.klaimflow.runtime.store.Buckets;
import io.klaimflow.runtime.store.Spaces;
import io.klaimflow.runtime.store.Transaction;
import java.util.List;
import java.util.Map;
import java.util.Set;

/** The waiters whose tuples have come and are in one lane's buckets. {@link ResumeSource} distributes the arrivals. */
final class ArrivalSource implements Source {
    private final String program;
    private final Map<Space, Set<Shape>> awaited;
    private final Buckets buckets;
    private List<Spaces.Arrival> arrivals = List.of();

    ArrivalSource(Lane lane, Buckets buckets) {
        this.program = lane.deployment().plan().program();
        this.awaited = RequiredShapes.awaited(lane.deployment().texts());
        this.buckets = buckets;
    }

    @Override
    public long dueMillis(Transaction transaction) {
        return transaction.spaces().arrivalsFor(program, buckets, 1).isEmpty() ? Due.NEVER : Due.NOW;
    }

    @Override
    public void begin(Transaction transaction, int room) {
        arrivals = transaction.spaces().arrivalsFor(program, buckets, room);
    }

    @Override
    public void fill(Transaction transaction, TurnScheduler scheduler, long turn) {
        scheduler.waker().follow(arrivals, awaited, buckets);
    }
}
