package io.klaimflow.runtime.admin;

import io.klaimflow.runtime.model.Inbox;
import io.klaimflow.runtime.model.InstanceCount;
import io.klaimflow.runtime.model.Space;
import io.klaimflow.runtime.plan.Flow;
import io.klaimflow.runtime.plan.Plan;
import io.klaimflow.runtime.plan.PlanJson;
import io.klaimflow.runtime.plan.Stage;
import io.klaimflow.runtime.protocol.takeover.ClockAhead;
import io.klaimflow.runtime.site.Sites;
import io.klaimflow.runtime.store.Catalog;
import io.klaimflow.runtime.store.Inboxes;
import io.klaimflow.runtime.store.Ledger;
import io.klaimflow.runtime.store.Store;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.function.ToLongFunction;
import org.jspecify.annotations.Nullable;

/**
 * What the stores hold. Each store is read at a moment of its own.
 *
 * @param ready instances that can go on, and will when their program runs
 * @param held tuples that have left their source, and wait for their key
 * @param calling instances whose call of a service is not over
 * @param programs by name
 * @param absent the addresses of configured stores that are not set up yet
 * @param unseen the addresses of stores that a program uses but that are not configured, so that nothing here counts them
 */
public record Status(
        List<SpaceSize> spaces,
        List<InboxSize> inboxes,
        List<StageProgress> stages,
        long ready,
        long waiting,
        long held,
        long calling,
        long dead,
        List<ProgramStatus> programs,
        List<String> absent,
        List<String> unseen) {

    /** @param name {@code ~} for all fresh spaces together */
    public record SpaceSize(String name, String site, long tuples) {}

    /** @param tuples the changes or deliveries that no trigger has taken yet */
    public record InboxSize(Inbox inbox, String site, long tuples) {}

    /** @param position null if the stage's store is not among those that were read */
    public record StageProgress(
            String program, Stage stage, int lane, @Nullable Position position) {}

    /** The stage has done {@code done} tuples of batch {@code txid}. */
    public record Position(long txid, int done) {}

    public static Status read(Sites sites) {
        Map<String, Store> stores = StoreAccess.existing(sites);
        List<SpaceSize> spaces = new ArrayList<>();
        List<InboxSize> inboxes = new ArrayList<>();
        Map<List<String>, Position> positions = new HashMap<>();
        stores.forEach((site, store) -> {
            spaces.addAll(spaces(site, store));
            inboxes.addAll(store.read(tx -> tx.inboxes().all().stream()
                    .map(Inboxes.Listed::inbox)
                    .map(inbox ->
                            new InboxSize(inbox, site, tx.inboxes().size(inbox).value()))
                    .toList()));
            for (Ledger.Progress row : store.read(tx -> tx.ledger().progress())) {
                positions.put(List.of(row.stream(), row.stage()), new Position(row.txid(), row.done()));
            }
        });
        List<StageProgress> stages = new ArrayList<>();
        Map<String, String> used = new TreeMap<>();

        for (Store store : stores.values()) {
            List<Catalog.SavedPlan> saved = store.read(tx -> tx.catalog().plans());

            for (Ledger.Stream stream : store.read(tx -> tx.ledger().streams())) {
                for (Catalog.SavedPlan candidate : saved) {
                    if (stream.phase() != Ledger.Phase.CLOSED
                            && candidate.program().equals(stream.program())
                            && candidate.id().equals(stream.plan())) {
                        Plan plan = PlanJson.read(candidate.json());
                        plan.sites().values().forEach(site -> used.put(site.store(), site.address()));
                        stages.addAll(stages(stream, plan, positions));
                    }
                }
            }
        }
        stores.values().forEach(store -> used.remove(store.id()));
        stages.sort(Comparator.comparing(StageProgress::program));
        List<ProgramStatus> programs = ProgramStatus.all(List.copyOf(stores.values()));
        ToLongFunction<InstanceCount.Kind> total = kind ->
                programs.stream().mapToLong(program -> program.count(kind)).sum();
        return new Status(
                spaces,
                inboxes,
                stages,
                total.applyAsLong(InstanceCount.Kind.READY)
                        + stores.values().stream()
                                .mapToLong(store ->
                                        store.read(tx -> tx.continuations().count()))
                                .sum(),
                total.applyAsLong(InstanceCount.Kind.WAITING),
                total.applyAsLong(InstanceCount.Kind.HELD),
                total.applyAsLong(InstanceCount.Kind.CALLING),
                total.applyAsLong(InstanceCount.Kind.DEAD),
                programs,
                sites.names().stream()
                        .filter(site -> !stores.containsKey(site))
                        .map(sites::address)
                        .toList(),
                used.values().stream().sorted().toList());
    }

    /** The names of the programs that are. */
    public List<String> paused() {
        return programs.stream()
                .filter(program -> program.state() == Liveness.State.PAUSED)
                .map(ProgramStatus::name)
                .toList();
    }

    public List<ClockAhead> clocksAhead() {
        return programs.stream()
                .flatMap(program -> program.clocksAhead().stream())
                .toList();
    }

    private static List<SpaceSize> spaces(String site, Store store) {
        List<SpaceSize> sizes = new ArrayList<>();
        for (Space space : store.schema().spaces()) {
            sizes.add(new SpaceSize(
                    space.name(), site, store.read(tx -> tx.spaces().count(space))));
        }
        long fresh = store.read(tx -> tx.spaces().count(Space.FRESH));
        if (fresh > 0) {
            sizes.add(new SpaceSize(Space.FRESH.name(), site, fresh));
        }
        return sizes;
    }

    private static List<StageProgress> stages(Ledger.Stream stream, Plan plan, Map<List<String>, Position> positions) {
        List<StageProgress> stages = new ArrayList<>();
        for (Flow flow : plan.flows()) {
            if (stream.txid() > 0 && flow.id().equals(stream.flow())) {
                for (Stage stage : flow.stages()) {
                    Position position = stage.equals(flow.source())
                            ? new Position(stream.txid(), stream.done())
                            : positions.get(List.of(stream.id(), stage.id()));
                    stages.add(new StageProgress(stream.program(), stage, stream.lane(), position));
                }
            }
        }
        return stages;
    }
}
