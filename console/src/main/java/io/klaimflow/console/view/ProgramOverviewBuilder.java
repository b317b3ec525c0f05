package io.klaimflow.console.view;

import io.klaimflow.lang.code.Locality;
import io.klaimflow.runtime.admin.Liveness;
import io.klaimflow.runtime.model.Count;
import io.klaimflow.runtime.model.Inbox;
import io.klaimflow.runtime.model.InstanceCount;
import io.klaimflow.runtime.model.Space;
import io.klaimflow.runtime.plan.Flow;
import io.klaimflow.runtime.plan.Plan;
import io.klaimflow.runtime.plan.Stage;
import io.klaimflow.runtime.program.ProgramText;
import io.klaimflow.runtime.program.TextCache;
import io.klaimflow.runtime.site.Sites;
import io.klaimflow.runtime.store.Ledger;
import io.klaimflow.runtime.store.Store;
import io.klaimflow.runtime.store.audit.Activity;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** Puts together what the stores say of one program, under its newest plan. */
record ProgramOverviewBuilder(String planId, Plan plan, Map<String, StoreContents> byStore, TextCache texts, long now) {
    /** Longer than any lock is waited for, and than a cluster takes to replace a worker. */
    private static final long STALLED_MILLIS = 60_000;

    Overview.Program read(StallDetector stalls) {
        String name = plan.program();
        List<Store> stores = byStore.values().stream().map(StoreContents::store).toList();
        Liveness liveness = Liveness.of(plan, stores);
        boolean paused = liveness.state() == Liveness.State.PAUSED;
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
        boolean isStalled = !liveness.copies().isEmpty() && stillMillis >= STALLED_MILLIS;
        boolean isOnlyStalled = isStalled && liveness.state() == Liveness.State.RUNNING;
        long blockedKeys = stores.stream()
                .flatMap(store -> store.read(tx -> tx.dead().keyedParents(name)).stream())
                .map(parent -> List.of(parent.locality(), parent.key()))
                .distinct()
                .count();
        return new Overview.Program(
                name,
                plan.texts().get(0),
                isOnlyStalled ? Liveness.State.STUCK : liveness.isKnown() || paused ? liveness.state() : null,
                isOnlyStalled ? "its work has not moved for " + stillMillis / 1000 + " s" : liveness.reason(),
                busy,
                isStalled,
                stillMillis,
                liveness.servicesDown(),
                blockedKeys,
                sum(all(InstanceCount.Kind.WAITING)),
                sum(all(InstanceCount.Kind.CALLING)),
                sum(all(InstanceCount.Kind.HELD)),
                sum(all(InstanceCount.Kind.DEAD)),
                byLine(all(InstanceCount.Kind.WAITING)),
                byLine(all(InstanceCount.Kind.DEAD)),
                flows);
    }

    private Backlog backlog(Flow flow, StoreContents held) {
        String name = plan.program();
        if (flow.kind() == Flow.Kind.FEED) {
            Inbox inbox = new Inbox(name, Objects.requireNonNull(flow.locality()));
            return newest().locality(inbox.locality()).isInbound()
                    ? held.store().read(tx -> Backlog.ofInbox(tx, inbox))
                    : Backlog.UNKNOWN;
        } else if (flow.kind() == Flow.Kind.TRIGGER) {
            return held.store().read(tx -> Backlog.ofTrigger(tx, plan, newest(), flow));
        } else if (flow.kind() == Flow.Kind.RESUME) {
            return held.store().read(tx -> Backlog.ofResume(tx, name, sum(own(held, InstanceCount.Kind.READY)), now));
        }
        String service = Objects.requireNonNull(flow.locality());
        long calling = sum(own(held, InstanceCount.Kind.CALLING).filter(tally -> calls(tally, service)));
        return held.store().read(tx -> Backlog.ofCalls(tx, name, service, calling));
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
                .filter(meter ->
                        meter.program().equals(plan.program()) && meter.stage().equals(stage.id()))
                .collect(Collectors.toMap(Activity.Meter::name, Activity.Meter::total));
        return new Overview.Stage(
                stage.id(),
                stage.site(),
                stage.guarantee().spelling(),
                isSource,
                stage.general(),
                stage.actions(),
                isSource ? backlog.count() : lanes.isEmpty() ? null : Count.exactly(batchesBehind),
                totals,
                lanes);
    }

    /** By the store's id, since the console may know it under another name than the run did. */
    private Optional<StoreContents> holdings(String site) {
        return Optional.ofNullable(
                byStore.get(Objects.requireNonNull(plan.sites().get(site)).store()));
    }

    private ProgramText text(String id) {
        return texts.get(byStore.values().stream().map(StoreContents::store).toList(), plan.program(), id);
    }

    private ProgramText newest() {
        return text(plan.texts().get(0));
    }

    private Stream<InstanceCount> all(InstanceCount.Kind kind) {
        return byStore.values().stream().flatMap(held -> own(held, kind));
    }

    private Stream<InstanceCount> own(StoreContents held, InstanceCount.Kind kind) {
        return held.tallies().getOrDefault(kind, List.of()).stream()
                .filter(tally -> tally.program().equals(plan.program()));
    }

    private static long sum(Stream<InstanceCount> tallies) {
        return tallies.mapToLong(InstanceCount::count).sum();
    }

    private Map<Integer, Long> byLine(Stream<InstanceCount> tallies) {
        return tallies.filter(tally -> tally.text().equals(plan.texts().get(0)))
                .filter(tally -> newest().program().fileAt(tally.position()) == null)
                .collect(Collectors.groupingBy(
                        tally -> newest().at(tally.position()).line(), Collectors.summingLong(InstanceCount::count)));
    }
}
