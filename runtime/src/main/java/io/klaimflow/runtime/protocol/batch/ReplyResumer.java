package io.klaimflow.runtime.protocol.batch;

import io.klaimflow.runtime.model.StoredInstance;
import io.klaimflow.runtime.plan.Flow;
import io.klaimflow.runtime.protocol.call.Resumer;
import io.klaimflow.runtime.protocol.lane.Lane;
import io.klaimflow.runtime.protocol.lane.RunContext;
import io.klaimflow.runtime.store.Transaction;
import java.util.List;
import java.util.Optional;

/** Makes batches of a resume lane for a {@link CallDispatcher}. The stream's lock orders them with the lane's own. */
public final class ReplyResumer implements Resumer {
    private final SourceStage source;

    private ReplyResumer(Lane lane, RunContext context) {
        this.source = new SourceStage(lane, context);
    }

    /**
     * Only a flow of one stage has no batch to carry on. A fault that is set off in a later step must find the reply recorded.
     *
     * @param calls the lane of the service
     */
    public static Resumer of(Lane calls, List<Lane> lanes, RunContext context) {
        return lanes.stream()
                .filter(lane -> lane.flow().kind() == Flow.Kind.RESUME
                        && lane.number() == 0
                        && lane.flow().stages().size() == 1
                        && lane.flow()
                                .source()
                                .site()
                                .equals(calls.flow().source().site())
                        && !context.faults().any())
                .findFirst()
                .<Resumer>map(lane -> new ReplyResumer(lane, context))
                .orElse(NONE);
    }

    @Override
    public Optional<Runnable> resume(Transaction transaction, List<StoredInstance> instances) {
        if (instances.size() > source.sizer.current()) {
            return Optional.empty();
        }
        // Nobody renews the service's leases meanwhile.
        transaction.beImpatient();
        return source.resume(transaction, instances).map(outcome -> () -> source.report(outcome));
    }
}
