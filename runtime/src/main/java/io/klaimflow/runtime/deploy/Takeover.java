package io.klaimflow.runtime.deploy;

import io.klaimflow.lang.code.Program;
import io.klaimflow.runtime.RunFailure;
import io.klaimflow.runtime.Sites;
import io.klaimflow.runtime.plan.Plan;
import io.klaimflow.runtime.plan.PlanJson;
import io.klaimflow.runtime.plan.PlanOptions;
import io.klaimflow.runtime.plan.Planner;
import io.klaimflow.runtime.program.Text;
import io.klaimflow.runtime.protocol.Audit;
import io.klaimflow.runtime.protocol.Context;
import io.klaimflow.runtime.protocol.Deployment;
import io.klaimflow.runtime.protocol.Generations;
import io.klaimflow.runtime.protocol.Lane;
import io.klaimflow.runtime.protocol.Observer;
import io.klaimflow.runtime.store.Catalog;
import io.klaimflow.runtime.store.Ledger;
import io.klaimflow.runtime.store.Store;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * Puts a plan in force. A stream goes from plan to plan through its phases: the old plan's source is fenced, its batches in
 * flight are finished as they began, the stream is closed, and the new plan prepares and opens it. Each step is one transaction
 * and may be repeated, so a crash, an outage or a second run at any point only means starting again.
 */
public final class Takeover {
    /** The run was asked to stop while it finished an earlier plan's turns. */
    public static final class Stopped extends RuntimeException {
        private static final long serialVersionUID = 1L;

        private Stopped() {
            super(null, null, false, false);
        }
    }

    /** A turn may be endless, and the edit may be its fix. */
    private static final long PATIENCE_WITH_OLD_TEXT_MILLIS = 30_000;

    private final String program;
    private final Text text;
    private final Sites sites;
    private final PlanOptions options;
    private final Context context;
    private final Observer observer;
    private final History history;

    public Takeover(String program, Text text, Sites sites, PlanOptions options, Context context) {
        this.program = program;
        this.text = text;
        this.sites = sites;
        this.options = options;
        this.context = context;
        this.observer = context.supervisor().observer();
        this.history = new History(program, sites);
        history.know(text);
    }

    /** Gives the lanes of the plan that is in force then. */
    public List<Lane> complete() {
        while (true) {
            Optional<List<Lane>> lanes = attempt();
            if (lanes.isPresent()) {
                return lanes.get();
            }
        }
    }

    private Optional<List<Lane>> attempt() {
        openFormerStores();
        history.orphans().stream().findFirst().ifPresent(orphan -> {
            throw orphan.gap().stop();
        });
        generations().require();
        List<History.Held> streams = history.streams();
        Map<String, Plan> saved = history.plans();
        Residents residents = new Residents(program, sites.opened());
        Plan plan = choosePlan(saved, residents.texts());
        String id = PlanJson.id(plan);

        List<History.Held> foreign = toClose(streams, id);
        if (!foreign.isEmpty()) {
            close(fence(foreign), id, plan);
            return Optional.empty();
        }
        Deployment deployment = history.deployment(id, plan);
        residents.requireServedBy(deployment);
        Optional<List<Lane>> lanes = new Activation(deployment, context.world()).open();
        if (lanes.isEmpty() || rivalLeftWork(deployment)) {
            return Optional.empty();
        }
        announce(plan, saved.values().stream().findFirst(), streams);
        residents.announce(deployment.texts(), observer);
        forgetOthers(deployment, lanes.get(), saved);
        return lanes;
    }

    /** Another plan may have come and gone between the first look and the activation. */
    private boolean rivalLeftWork(Deployment deployment) {
        if (Set.of(deployment.id()).containsAll(history.plans().keySet())) {
            return false;
        }
        openFormerStores();
        // Streams first, since a batch that is finished meanwhile may leave instances.
        if (!toClose(history.streams(), deployment.id()).isEmpty()) {
            return true;
        }
        Residents residents = new Residents(program, sites.opened());
        if (!deployment.plan().texts().containsAll(residents.texts())) {
            return true;
        }
        residents.requireServedBy(deployment);
        return false;
    }

    private void openFormerStores() {
        try {
            history.openAll((id, plan) -> plan.sites().keySet().forEach(site -> history.store(plan, site)));
        } catch (History.OutOfReach gone) {
            throw new RunFailure(String.valueOf(gone.getMessage()), gone);
        }
    }

    /** The saved plan if it will do, since another copy of the program may be running it; else one with no text to spare. */
    private Plan choosePlan(Map<String, Plan> saved, Set<String> inUse) {
        for (Map.Entry<String, Plan> entry : saved.entrySet()) {
            List<String> texts = entry.getValue().texts();
            if (texts.get(0).equals(text.id()) && texts.containsAll(inUse) && sameSites(entry.getValue())) {
                Plan same = plan(texts);
                if (PlanJson.id(same).equals(entry.getKey())) {
                    return same;
                }
            }
        }
        Set<String> newestFirst = new LinkedHashSet<>();
        saved.values().forEach(plan -> newestFirst.addAll(plan.texts()));
        newestFirst.addAll(inUse);
        newestFirst.retainAll(inUse);
        return plan(Stream.concat(Stream.of(text.id()), newestFirst.stream())
                .distinct()
                .toList());
    }

    private boolean sameSites(Plan plan) {
        return plan.placement().entrySet().stream()
                .allMatch(placed -> sites.siteOf(placed.getKey()).equals(placed.getValue()));
    }

    private Plan plan(List<String> texts) {
        return Planner.plan(
                program,
                history.texts(texts),
                sites,
                site -> sites.open(site, true).id(),
                options);
    }

    private static List<History.Held> toClose(List<History.Held> streams, String wantedPlan) {
        return streams.stream()
                .filter(held -> switch (held.stream().phase()) {
                    case CLOSED -> false;
                    case FENCED -> true;
                    case PREPARING, OPEN -> !held.stream().plan().equals(wantedPlan);
                })
                .toList();
    }

    /** Stops the streams from making batches, and gives those that are fenced then. */
    private static List<History.Held> fence(List<History.Held> foreign) {
        List<History.Held> fenced = new ArrayList<>();
        for (History.Held held : foreign) {
            Ledger.Stream seen = held.stream();
            // One that is still being prepared has no batches, and its stages may have no rows to audit yet.
            move(held.store(), seen.id(), seen.epoch(), Ledger.Phase.PREPARING, Ledger.Phase.CLOSED);
            Ledger.Stream now = move(held.store(), seen.id(), seen.epoch(), Ledger.Phase.OPEN, Ledger.Phase.FENCED);
            if (now.phase() == Ledger.Phase.FENCED) {
                fenced.add(new History.Held(held.store(), now));
            }
        }
        return fenced;
    }

    /**
     * Finishes and closes the fenced streams, unless a second look finds others. A plan may have opened those since the first
     * look, in a store that only it names.
     */
    private void close(List<History.Held> fenced, String wantedId, Plan wanted) {
        openFormerStores();
        // A plan is kept while it holds a stream, so in this order the plan of every stream that is still fenced is
        // seen.
        Map<String, Plan> known = new HashMap<>(history.plans());
        known.putIfAbsent(wantedId, wanted);
        List<History.Held> left = toClose(history.streams(), wantedId);
        if (!fenced.containsAll(left)) {
            return;
        }
        List<Lane> lanes = new ArrayList<>();
        long inFlight = 0;
        for (History.Held held : left) {
            Ledger.Stream stream = held.stream();
            if (!known.containsKey(stream.plan()) && stream.txid() == stream.retired()) {
                // A rival dropped the plan just before its owner opened the stream. There is nothing to finish.
                move(held.store(), stream.id(), stream.epoch(), Ledger.Phase.FENCED, Ledger.Phase.CLOSED);
            } else {
                lanes.add(history.lane(stream, known));
                inFlight += stream.txid() - stream.retired();
            }
        }
        if (inFlight > 0) {
            observer.notice("finishing " + inFlight + (inFlight == 1 ? " batch" : " batches")
                    + " in flight under the last run's plan");
        }
        for (Lane lane : lanes) {
            Audit.require(lane);
            finish(lane);
        }
        generations().advance();
        for (Lane lane : lanes) {
            // Once more, for a restore since the first audit that the new generation would hide.
            Audit.require(lane);
            move(lane.source(), lane.stream(), lane.epoch(), Ledger.Phase.FENCED, Ledger.Phase.CLOSED);
        }
    }

    private void finish(Lane lane) {
        boolean edited = !lane.deployment().texts().newest().id().equals(text.id());
        long deadline = edited ? context.world().nowMillis() + PATIENCE_WITH_OLD_TEXT_MILLIS : Long.MAX_VALUE;
        while (!lane.finishTurns(
                context,
                () -> !context.supervisor().awaitEnd(0) && context.world().nowMillis() < deadline)) {
            if (context.supervisor().awaitEnd(0)) {
                throw new Stopped();
            }
            observer.notice("a turn of the old text is still going after 30 s, so it now goes on beside later tuples");
            lane.releaseTurns();
        }
    }

    private Generations generations() {
        return new Generations(program, sites.opened());
    }

    /** Changes the stream's phase if nobody else has, and gives the stream as it is then. */
    static Ledger.Stream move(Store store, String stream, long epoch, Ledger.Phase from, Ledger.Phase to) {
        return store.write(transaction -> {
            Ledger.Stream row = transaction.ledger().stream(stream).orElseThrow();
            if (row.epoch() != epoch || row.phase() != from) {
                return row;
            }
            Ledger.Stream moved = row.heldBy(row.plan(), epoch, to);
            transaction.ledger().update(moved);
            return moved;
        });
    }

    private void announce(Plan plan, Optional<Plan> last, List<History.Held> streams) {
        plan.laneNotes().forEach(observer::notice);
        if (last.isEmpty()) {
            return;
        }
        if (!last.get().texts().get(0).equals(text.id())) {
            observer.notice(program
                    + " has been edited: new tuples and proc calls get the new text, and old work ends on its own");
        }
        last.get().placement().forEach((locality, site) -> {
            Plan.Site was = Objects.requireNonNull(last.get().sites().get(site));
            Plan.Site now = plan.placement().containsKey(locality)
                    ? plan.sites().get(plan.placement().get(locality))
                    : null;
            if (now != null
                    && !now.store().equals(was.store())
                    && !now.address().equals(was.address())) {
                observer.notice(
                        locality + " is now in " + now.address() + "; its tuples in " + was.address() + " stay there");
            }
        });
        Set<String> started = sites.open(Sites.DEFAULT, true)
                .read(transaction -> transaction.catalog().started(program));
        boolean used = streams.stream().anyMatch(held -> held.stream().txid() > 0);
        for (Program.TopLevel process : text.program().processes()) {
            if (used && !process.trigger() && !started.contains(process.id())) {
                observer.notice("the run-once process at line "
                        + text.step(process.entry()).line() + " is new to this store, so it runs now");
            }
        }
    }

    /**
     * Drops the plans that were found and hold no stream, and the texts that nothing points to. Those plans' newest texts stay
     * until the next change, in case a {@code dead retry --latest} is just moving an instance to one.
     */
    private void forgetOthers(Deployment deployment, List<Lane> lanes, Map<String, Plan> found) {
        if (Set.of(deployment.id()).containsAll(found.keySet())) {
            return;
        }
        // Every plan needs the default store's streams, so that store tells whether one of them has taken over again.
        // If so, it may have work in a store that only it names, and the next run must find that store.
        Set<Store> defaultFirst = new LinkedHashSet<>(List.of(deployment.store(Sites.DEFAULT)));
        defaultFirst.addAll(sites.opened());
        for (Store store : defaultFirst) {
            boolean inForce = store.write(transaction -> {
                Set<String> holders = holders(lockedStreams(transaction.ledger()));
                if (lanes.stream().anyMatch(lane -> lane.source().equals(store) && !lane.isOpen(transaction))) {
                    return false;
                }
                forgetOthers(transaction.catalog(), deployment, holders, found);
                return true;
            });
            if (!inForce) {
                return;
            }
        }
    }

    private void forgetOthers(Catalog catalog, Deployment deployment, Set<String> holders, Map<String, Plan> found) {
        Set<String> plans = new HashSet<>();
        Set<String> texts = new HashSet<>(deployment.plan().texts());
        found.values().forEach(plan -> texts.add(plan.texts().get(0)));
        for (Catalog.SavedPlan saved : catalog.plans()) {
            if (saved.program().equals(program)
                    && (saved.id().equals(deployment.id())
                            || holders.contains(saved.id())
                            || !found.containsKey(saved.id()))) {
                plans.add(saved.id());
                texts.addAll(PlanJson.read(saved.json()).texts());
            }
        }
        catalog.keepOnly(program, plans, texts);
    }

    /** Each stream is read again to lock it, so that no plan takes one of these before the transaction ends. */
    private Stream<Ledger.Stream> lockedStreams(Ledger ledger) {
        return ledger.streams().stream()
                .filter(stream -> stream.program().equals(program))
                .flatMap(stream -> ledger.stream(stream.id()).stream());
    }

    private static Set<String> holders(Stream<Ledger.Stream> streams) {
        return streams.filter(stream -> stream.phase() != Ledger.Phase.CLOSED)
                .map(Ledger.Stream::plan)
                .collect(Collectors.toSet());
    }
}
