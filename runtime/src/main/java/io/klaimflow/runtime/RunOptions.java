package io.klaimflow.runtime;

import io.klaimflow.runtime.plan.PlanOptions;
import io.klaimflow.runtime.protocol.takeover.DeployGuard;
import io.klaimflow.runtime.protocol.trace.Fault;
import java.time.Duration;
import java.util.List;
import java.util.Optional;

/**
 * @param batch the most tuples in a batch
 * @param linger if present, the run ends when nothing can move and no timer is due within it
 * @param advance how much time the run steps through
 */
public record RunOptions(
        PlanOptions plan,
        int batch,
        Optional<Duration> linger,
        Duration advance,
        List<Fault> faults,
        DeployGuard.Intent intent) {
    public static final int DEFAULT_BATCH = 5000;
    public static final int MAX_BATCH = 1_000_000;
    public static final int MAX_LANES = 64;

    public RunOptions(PlanOptions plan, int batch, Optional<Duration> linger, Duration advance, List<Fault> faults) {
        this(plan, batch, linger, advance, faults, DeployGuard.Intent.USUAL);
    }
}
