package io.klaimflow.runtime.interpreter;

import io.klaimflow.runtime.instance.Instance;
import io.klaimflow.runtime.model.Space;
import io.klaimflow.runtime.program.ResourceAccess;
import io.klaimflow.runtime.program.StepGraph;
import io.klaimflow.runtime.transaction.TransactionBudget;
import java.util.Iterator;
import java.util.Map;

/** Decides where a long turn commits a part: between two rounds, children or calls, but never between a read and its write. */
record TurnCuts(TurnScheduler scheduler, Parts parts) {

    /** Leaves the rest of a long turn to the next transaction, and says whether it did. */
    boolean endsPart(Task task) {
        if (!parts.budget().endsPart()) {
            return false;
        }
        boolean indivisible = restsOnRead(task.instance(), task.turn());
        for (Iterator<Task> rest = parts.worklist().iterator(); !indivisible && rest.hasNext(); ) {
            Task other = rest.next();
            if (other.origin() != Task.Origin.CHILD) {
                break;
            }
            indivisible = other.turn().equals(task.turn())
                    && !Worklist.isSpawned(other.instance())
                    && restsOnRead(other.instance(), task.turn());
        }
        if (!indivisible) {
            scheduler.interrupt(task);
            return true;
        }
        try {
            parts.budget().checkTurn();
            return false;
        } catch (TransactionBudget.OverLimit limit) {
            throw limit.failure();
        }
    }

    /** Whether the instance may yet write a locality on the strength of what its turn has read there. */
    boolean restsOnRead(Instance instance, Task.Turn turn) {
        StepGraph graph = parts.setup().graph();
        for (Map.Entry<Space, Task.Read> read : turn.reads.entrySet()) {
            String resource = graph.resource(read.getKey());
            for (ResourceAccess access :
                    graph.accessesOfAction(graph.node(read.getValue().step())).toList()) {
                if (access.resource().equals(resource)
                        && parts.setup()
                                .dependencies()
                                .mayWriteWhatWasRead(
                                        graph.node(instance.step),
                                        access,
                                        read.getValue().isFollowedByOut())) {
                    return true;
                }
            }
        }
        return false;
    }
}
