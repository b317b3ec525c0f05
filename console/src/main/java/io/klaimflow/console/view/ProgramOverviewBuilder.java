package io.klaimflow.console.view;

import io.klaimflow.lang.code.Locality;
import io.klaimflow.lang.code.Op;
import io.klaimflow.lang.code.Place;
import io.klaimflow.runtime.model.Count;
import io.klaimflow.runtime.model.InstanceCount;
import io.klaimflow.runtime.model.Space;
import io.klaimflow.runtime.plan.Flow;
import io.klaimflow.runtime.plan.Plan;
import io.klaimflow.runtime.plan.Stage;
import io.klaimflow.runtime.program.ProgramText;
import io.klaimflow.runtime.site.Sites;
import io.klaimflow.runtime.store.Activity;
import io.klaimflow.runtime.store.Ledger;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.function.Function;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** Puts together what the stores say of one program, under its newest plan. */
final class ProgramOverviewBuilder {
    /** Longer than any lock is waited for, and than a cluster takes to replace a worker. */
    private static final long STALLED_MILLIS = 60_000;

    private final String planId;
    private final Plan plan;
    private final String name;
    private final Map<String, StoreContents> byStore;
    private final TextCache library;
    private final ProgramText text;
    private final long now;

    ProgramOverviewBuilder(String planId, Plan plan, Map<String, StoreContents> byStore, TextCache library, long now) {
        this.planId = planId;
        this.plan = plan;
        this.name = plan.program();
        this.byStore = byStore;
        this.library = library;
        this.now = now;
        this.text = text(plan.texts().get(0));
    }

    Overview.Program read(StallDetector stalls) {
        boolean paused =
                byStore.values().stream().anyMatch(held -> held.paused().contains(name));
        boolean busy = false;
        long stillMillis = 0;
        List<Overview.Flow> flows = new ArrayList<>();
        for (Flow flow : plan.flows()) {
            Optional<StoreContents> source = holdings(flow.source().site());
            List<Ledger.Stream> streams = source.stream()
                    .flatMap(held -> held.streams().stream())
                    .filter(stream ->
                            stream.plan().equals(planId) && stream.flow().equals(flow.id()))
                    .sorted(Comparator.comparingInt(Ledger.Stream::lane))
                    .toList();
            Backlog backlog = source.map(held -> backlog(flow, held)).orElse(Backlog.UNKNOWN);
            List<Overview.Stage> stages = flow.stages().stream()
                    .map(stage -> stage(flow, stage, streams, backlog))
                    .toList();
            flows.add(new Overview.Flow(flow.id(), flow.kind(), flow.locality(), stages));

            boolean due = backlog.due() || streams.stream().anyMatch(stream -> stream.retired() < stream.txid());
            List<?> position = flow.kind() == Flow.Kind.CALLS
                    ? List.of(stages.get(0).totals())
                    : stages.stream().map(Overview.Stage::progress).toList();
            stillMillis = Math.max(stillMillis, stalls.stillMillis(flow.id(), due && !paused, position, now));
            busy |= due;
        }
        Overview.State state = paused
                ? Overview.State.PAUSED
                : stillMillis >= STALLED_MILLIS
                        ? Overview.State.STALLED
                        : busy ? Overview.State.BUSY : Overview.State.IDLE;
        return new Overview.Program(
                name,
                text.id(),
                state,
                stillMillis,
                sum(all(StoreContents::waiting)),
                sum(all(StoreContents::dead)),
                byLine(all(StoreContents::waiting)),
                byLine(all(StoreContents::dead)),
                flows);
    }

    private Backlog backlog(Flow flow, StoreContents held) {
        if (flow.kind() == Flow.Kind.FEED) {
            return Backlog.UNKNOWN;
        } else if (flow.kind() == Flow.Kind.TRIGGER) {
            return held.store().read(tx -> Backlog.ofTrigger(tx, plan, text, flow));
        } else if (flow.kind() == Flow.Kind.RESUME) {
            return held.store().read(tx -> Backlog.ofResume(tx, name, sum(own(held.ready())), now));
        }
        String service = Objects.requireNonNull(flow.locality());
        long calling = sum(own(held.calling()).filter(tally -> calls(tally, service)));
        return held.store().read(tx -> Backlog.ofCalls(tx, name, service, calling, now));
    }

    private boolean calls(InstanceCount tally, String service) {
        ProgramText its = text(tally.text());
        return its.destination(its.at(tally.position()), Locality.Service.class)
                .map(Space::name)
                .equals(Optional.of(service));
    }

    private Overview.Stage stage(Flow flow, Stage stage, List<Ledger.Stream> streams, Backlog backlog) {
        boolean isSource = stage.equals(flow.source());
        List<Overview.Progress> lanes = new ArrayList<>();
        long batchesBehind = 0;
        for (Ledger.Stream stream : streams) {
            Optional<Ledger.Progress> row = holdings(stage.site()).stream()
                    .flatMap(held -> held.progress().stream())
                    .filter(any ->
                            any.stream().equals(stream.id()) && any.stage().equals(stage.id()))
                    .findFirst();
            if (isSource && flow.kind() != Flow.Kind.CALLS) {
                lanes.add(new Overview.Progress(stream.lane(), stream.txid(), stream.done()));
            } else if (row.isPresent()) {
                lanes.add(new Overview.Progress(
                        stream.lane(), row.get().txid(), row.get().done()));
                batchesBehind += Math.max(0, stream.txid() - row.get().finishedTxid());
            }
        }
        Map<String, Long> totals = holdings(Sites.DEFAULT).stream()
                .flatMap(held -> held.meters().stream())
                .filter(meter -> meter.program().equals(name) && meter.stage().equals(stage.id()))
                .collect(Collectors.toMap(Activity.Meter::name, Activity.Meter::total));
        return new Overview.Stage(
                stage.id(),
                stage.site(),
                stage.guarantee().spelling(),
                isSource,
                stage.general(),
                stage.actions(),
                links(stage),
                isSource ? backlog.count() : lanes.isEmpty() ? null : Count.exactly(batchesBehind),
                totals,
                lanes);
    }

    private List<Overview.Link> links(Stage stage) {
        return stage.actions().stream()
                .flatMap(action -> text.actions(text.at(action.position())).stream())
                .map(this::link)
                .distinct()
                .toList();
    }

    private Overview.Link link(Op.Located action) {
        String verb = action instanceof Op.Lookup lookup ? (lookup.takes() ? "in" : "read") : "out";
        if (action.place() instanceof Place.Variable variable) {
            return new Overview.Link(verb, variable.name(), "variable", null);
        }
        String locality = action.place().name();
        Locality.Kind kind = Objects.requireNonNull(text.program().localities().get(locality))
                .kind();
        String declared = kind instanceof Locality.Table table && table.queue()
                ? "queue"
                : kind.getClass().getSimpleName().toLowerCase(Locale.ROOT);
        return new Overview.Link(verb, locality, declared, plan.placement().get(locality));
    }

    /** By the store's id, since the console may know it under another name than the run did. */
    private Optional<StoreContents> holdings(String site) {
        return Optional.ofNullable(
                byStore.get(Objects.requireNonNull(plan.sites().get(site)).store()));
    }

    private ProgramText text(String id) {
        return library.get(byStore.values().stream().map(StoreContents::store).toList(), name, id);
    }

    private Stream<InstanceCount> all(Function<StoreContents, List<InstanceCount>> table) {
        return byStore.values().stream().map(table).flatMap(this::own);
    }

    private Stream<InstanceCount> own(List<InstanceCount> tallies) {
        return tallies.stream().filter(tally -> tally.program().equals(name));
    }

    private static long sum(Stream<InstanceCount> tallies) {
        return tallies.mapToLong(InstanceCount::count).sum();
    }

    private Map<Integer, Long> byLine(Stream<InstanceCount> tallies) {
        return tallies.filter(tally -> tally.text().equals(text.id()))
                .collect(Collectors.groupingBy(
                        tally -> text.at(tally.position()).line(), Collectors.summingLong(InstanceCount::count)));
    }
}
