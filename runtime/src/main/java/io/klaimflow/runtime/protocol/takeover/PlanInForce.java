package io.klaimflow.runtime.protocol.takeover;

import io.klaimflow.runtime.error.RunFailure;
import io.klaimflow.runtime.plan.Flow;
import io.klaimflow.runtime.plan.Plan;
import io.klaimflow.runtime.plan.Stage;
import io.klaimflow.runtime.protocol.lane.Deployment;
import io.klaimflow.runtime.protocol.lane.Environment;
import io.klaimflow.runtime.protocol.lane.Lane;
import io.klaimflow.runtime.protocol.lane.RunContext;
import io.klaimflow.runtime.protocol.lane.Supervisor;
import io.klaimflow.runtime.protocol.restore.RestoreCheck;
import io.klaimflow.runtime.protocol.trace.FaultInjector;
import io.klaimflow.runtime.site.Sites;
import io.klaimflow.runtime.store.Ledger;
import java.util.List;

/**
 * A plan that another process has put in force, read back from the stores. Unlike a {@link Takeover} it never changes
 * which plan that is, so a worker that starts late cannot undo an upgrade.
 */
public record PlanInForce(List<Lane> lanes) {
    /**
     * @throws RunFailure if the plan is not in force, or its stores show a gap
     * @throws StoreException if one of them is out of reach or gone
     */
    public static PlanInForce find(String program, String planId, Sites sites) {
        StoredProgram stored = new StoredProgram(program, sites);
        sites.open(Sites.DEFAULT, false);
        Plan plan = stored.plans().get(planId);
        if (plan == null) {
            throw notInForce(program);
        }
        plan.sites().forEach((name, site) -> {
            if (!sites.names().contains(name) || !sites.open(name, false).id().equals(site.store())) {
                throw new RunFailure(program + " was started with the store " + site.address()
                        + ", which has been replaced or is not among the sites");
            }
        });
        Deployment deployment = stored.deployment(planId, plan);
        List<Lane> lanes = stored.streams().stream()
                .map(StoredProgram.StreamAt::stream)
                .filter(stream -> stream.plan().equals(planId) && stream.phase() == Ledger.Phase.OPEN)
                .map(deployment::lane)
                .toList();
        if (lanes.size() != plan.flows().stream().mapToInt(Flow::lanes).sum()) {
            throw notInForce(program);
        }
        stored.restoreCheck().requireNoRecordedGap();
        lanes.forEach(RestoreCheck::require);
        return new PlanInForce(lanes);
    }

    private static RunFailure notInForce(String program) {
        return new RunFailure(
                "another run of " + program
                        + ", with other text, sites or flags, has taken over, or a store was put back to before this one began");
    }

    public LaneJob job(Supervisor supervisor, int batch, int checkpoint) {
        FaultInjector none = new FaultInjector(lanes.get(0).deployment().texts().newest(), List.of());
        return new LaneJob(lanes, new RunContext(Environment.real(), supervisor, none, batch, checkpoint)).recorded();
    }

    /** Whether every batch has passed its last stage, and no service call is in flight. */
    public boolean isQuiet() {
        return lanes.stream().allMatch(PlanInForce::isQuiet);
    }

    private static boolean isQuiet(Lane lane) {
        if (lane.flow().kind() == Flow.Kind.CALLS) {
            return !lane.source().read(transaction -> transaction
                    .calls()
                    .anyLeased(lane.deployment().plan().program(), transaction.nowMillis()));
        }
        List<Stage> stages = lane.flow().stages();
        Stage last = stages.get(stages.size() - 1);
        long finished = lane.deployment()
                .store(last)
                .read(transaction -> transaction.ledger().progress(lane.stream(), last.id()))
                .map(Ledger.Progress::finishedTxid)
                .orElse(0L);
        return lane.source()
                .read(transaction -> transaction.ledger().stream(lane.stream()))
                .filter(stream -> stream.txid() > Math.max(finished, stream.retired()))
                .isEmpty();
    }
}
