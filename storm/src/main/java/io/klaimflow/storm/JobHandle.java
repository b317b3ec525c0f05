package io.klaimflow.storm;

import io.klaimflow.runtime.engine.Feeder;
import io.klaimflow.runtime.engine.Worker;
import java.io.Serializable;

/**
 * All that a spout or a bolt knows of its job. Storm serialises components, so this must find or build the job in the
 * process where it ends up. Flows are counted in the order of the plan.
 */
interface JobHandle extends Serializable {
    Feeder feeder(int flow, int lane, Task task);

    Worker worker(int flow, int stage, int lane, Task task);
}
