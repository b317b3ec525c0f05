package io.klaimflow.runtime.protocol.batch;

import io.klaimflow.runtime.engine.Batch;
import io.klaimflow.runtime.instance.BatchPayload;
import io.klaimflow.runtime.instance.Instance;
import io.klaimflow.runtime.instance.SharedValues;
import io.klaimflow.runtime.interpreter.OrderGuard;
import io.klaimflow.runtime.interpreter.TurnScheduler;
import io.klaimflow.runtime.plan.StageRouter;
import io.klaimflow.runtime.protocol.lane.Lane;
import io.klaimflow.runtime.transaction.StageSetup;
import java.util.List;
import java.util.function.Consumer;
import java.util.function.Predicate;

/**
 * A batch as one stage sees it: all of its instances, and which of them are the stage's own. Progress counts only those, so they
 * follow from the batch and the plan alone.
 */
public final class StageInput {
    final SharedValues values;
    private final BatchPayload payload;
    private final int[] own;

    StageInput(Batch batch, Lane lane, StageSetup setup) {
        this.values = lane.valuesOfBatches();
        this.payload = BatchPayload.decode(batch.payload(), setup.texts(), values);
        List<Instance> instances = payload.instances();
        for (int index = 0; index < instances.size(); index++) {
            instances.get(index).order = index;
        }
        this.own = instances.stream()
                .filter(ownership(setup))
                .mapToInt(instance -> instance.order)
                .toArray();
    }

    /** Must be asked of each instance in order. */
    private static Predicate<Instance> ownership(StageSetup setup) {
        StageRouter stage = setup.stage();
        if (!stage.isCircular() || stage.isTransactional()) {
            // The last stage of a circular flow hands all that is left to the source.
            return instance -> (stage.isCircular() && stage.isLast()) || stage.isFor(instance);
        }
        // This stage's effect is not in its transaction, so who has to wait for an earlier instance is settled
        // beforehand.
        OrderGuard guard = new OrderGuard(setup);
        return instance -> {
            boolean isFor = stage.isFor(instance);
            if (isFor && !guard.blocks(instance)) {
                guard.noteAfterStep(instance);
                return true;
            }
            instance.visits = isFor ? instance.visits.stalled(true) : instance.visits;
            guard.note(instance);
            return false;
        };
    }

    int total() {
        return own.length;
    }

    Instance own(int nth) {
        return payload.instances().get(own[nth]);
    }

    /** Whether the batch only names the value, which the source's store has until the batch is retired. */
    boolean onlyNames(String hash) {
        return payload.references().contains(hash);
    }

    /**
     * Admits a checkpoint's own instances through the given function, and the others up to the next checkpoint, which so keep their
     * places in the output. All are copies, because the transaction may have to be tried again.
     */
    void admit(int from, int to, TurnScheduler scheduler, Consumer<Instance> admitOwn) {
        int nextOwn = from;
        int end = to == own.length ? payload.instances().size() : own[to];
        for (int index = from == 0 ? 0 : own[from]; index < end; index++) {
            Instance instance = payload.instances().get(index).copy();
            if (nextOwn < to && own[nextOwn] == index) {
                nextOwn++;
                admitOwn.accept(instance);
            } else {
                scheduler.passBy(instance);
            }
        }
    }
}
