package io.klaimflow.runtime.protocol.lane;

import io.klaimflow.lang.code.EvaluationContext;
import io.klaimflow.lang.code.Locality;
import io.klaimflow.lang.code.Schedule;
import io.klaimflow.runtime.instance.ValueCache;
import io.klaimflow.runtime.plan.Flow;
import io.klaimflow.runtime.plan.Plan;
import io.klaimflow.runtime.plan.Stage;
import io.klaimflow.runtime.program.ProgramTexts;
import io.klaimflow.runtime.program.ReadWriteDependencies;
import io.klaimflow.runtime.program.StepGraph;
import io.klaimflow.runtime.site.Endpoints;
import io.klaimflow.runtime.site.Feed;
import io.klaimflow.runtime.site.Sites;
import io.klaimflow.runtime.site.TurnLimits;
import io.klaimflow.runtime.store.Ledger;
import io.klaimflow.runtime.store.Store;
import io.klaimflow.runtime.store.audit.HistoryRule;
import java.util.Map;
import java.util.Objects;

/**
 * A plan, with its texts loaded and its stores open.
 *
 * @param id under which the plan is stored, and by which streams name it
 * @param stores by site
 */
public record Deployment(
        String id,
        Plan plan,
        StepGraph graph,
        ReadWriteDependencies dependencies,
        Map<String, Store> stores,
        Endpoints endpoints,
        TurnLimits limits,
        HistoryRule history,
        ValueCache values) {
    public static Deployment of(String id, Plan plan, ProgramTexts texts, Map<String, Store> stores, Sites sites) {
        StepGraph graph = plan.graph(texts);
        return new Deployment(
                id,
                plan,
                graph,
                new ReadWriteDependencies(graph),
                stores,
                sites.endpoints(),
                sites.limits(),
                sites.history(),
                new ValueCache());
    }

    public ProgramTexts texts() {
        return graph.texts();
    }

    public Store store(String site) {
        return Objects.requireNonNull(stores.get(site));
    }

    public Store store(Stage stage) {
        return store(stage.site());
    }

    /** The clock or topic that a locality of the newest text stands for. */
    public Feed feed(String locality, EvaluationContext ambient) {
        return Objects.requireNonNull(texts().newest().program().localities().get(locality))
                                .kind()
                        instanceof Locality.Clock clock
                ? new ClockFeed(Schedule.of(clock.schedule(), clock.zone()), ambient)
                : endpoints.topic(locality).feed();
    }

    /** The lane that a stream of this plan numbers. */
    public Lane lane(Ledger.Stream stream) {
        Flow flow = plan.flows().stream()
                .filter(candidate -> candidate.id().equals(stream.flow()))
                .findFirst()
                .orElseThrow();
        return new Lane(this, flow, stream.lane(), stream.id(), stream.epoch());
    }
}
