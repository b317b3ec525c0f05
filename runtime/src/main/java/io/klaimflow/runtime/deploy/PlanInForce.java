package io.klaimflow.runtime.deploy;

import io.klaimflow.runtime.RunFailure;
import io.klaimflow.runtime.Sites;
import io.klaimflow.runtime.plan.Flow;
import io.klaimflow.runtime.plan.Plan;
import io.klaimflow.runtime.plan.Stage;
import io.klaimflow.runtime.protocol.Audit;
import io.klaimflow.runtime.protocol.Context;
import io.klaimflow.runtime.protocol.Deployment;
import io.klaimflow.runtime.protocol.Faults;
import io.klaimflow.runtime.protocol.Lane;
import io.klaimflow.runtime.protocol.LaneJob;
import io.klaimflow.runtime.protocol.Supervisor;
import io.klaimflow.runtime.protocol.World;
import io.klaimflow.runtime.store.Ledger;
import java.time.Duration;
import java.util.List;
import java.util.Objects;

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
        History history = new History(program, sites);
        sites.open(Sites.DEFAULT, false);
        Plan plan = history.plans().get(planId);
        if (plan == null) {
            throw notInForce(program);
        }
        plan.sites().forEach((name, site) -> {
            if (!sites.names().contains(name) || !sites.open(name, false).id().equals(site.store())) {
                throw new RunFailure(program + " was started with the store " + site.address()
                        + ", which has been replaced or is not among the sites");
            }
        });
        Deployment deployment = history.deployment(planId, plan);
        List<Lane> lanes = history.streams().stream()
                .map(History.Held::stream)
                .filter(stream -> stream.plan().equals(planId) && stream.phase() == Ledger.Phase.OPEN)
                .map(deployment::lane)
                .toList();
        if (lanes.size() != plan.flows().stream().mapToInt(Flow::lanes).sum()) {
            throw notInForce(program);
        }
        lanes.forEach(Audit::require);
        return new PlanInForce(lanes);
    }

    private static RunFailure notInForce(String program) {
        return new RunFailure(
                "another run of " + program
                        + ", with other text, sites or flags, has taken over, or a store was put back to before this one began");
    }

    /** Only a process that will call the services needs this. */
    public void prepareServices() {
        for (Lane lane : lanes) {
            if (lane.flow().kind() == Flow.Kind.CALLS) {
                lane.deployment()
                        .endpoints()
                        .service(Objects.requireNonNull(lane.flow().locality()))
                        .prepare();
            }
        }
    }

    public LaneJob job(Supervisor supervisor, int batch, int checkpoint) {
        Faults none = new Faults(lanes.get(0).deployment().texts().newest(), List.of());
        return new LaneJob(lanes, new Context(World.real(Duration.ZERO), supervisor, none, batch, checkpoint))
                .recorded();
    }

    /** Whether every batch has passed its last stage, and no service call is in flight. */
    public boolean isQuiet(long nowMillis) {
        return lanes.stream().allMatch(lane -> isQuiet(lane, nowMillis));
    }

    private static boolean isQuiet(Lane lane, long nowMillis) {
        if (lane.flow().kind() == Flow.Kind.CALLS) {
            return !lane.source().read(transaction -> transaction
                    .calls()
                    .anyLeased(lane.deployment().plan().program(), nowMillis));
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
