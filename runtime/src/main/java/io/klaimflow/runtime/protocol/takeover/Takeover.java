package io.klaimflow.runtime.protocol.takeover;

import io.klaimflow.lang.code.Program;
import io.klaimflow.runtime.error.RunFailure;
import io.klaimflow.runtime.plan.Plan;
import io.klaimflow.runtime.plan.PlanJson;
import io.klaimflow.runtime.plan.PlanOptions;
import io.klaimflow.runtime.plan.Planner;
import io.klaimflow.runtime.program.ProgramText;
import io.klaimflow.runtime.protocol.batch.LaneFinisher;
import io.klaimflow.runtime.protocol.lane.Backoff;
import io.klaimflow.runtime.protocol.lane.Deployment;
import io.klaimflow.runtime.protocol.lane.Lane;
import io.klaimflow.runtime.protocol.lane.RunContext;
import io.klaimflow.runtime.protocol.restore.RestoreCheck;
import io.klaimflow.runtime.protocol.restore.WrittenMarks;
import io.klaimflow.runtime.protocol.trace.Observer;
import io.klaimflow.runtime.site.Sites;
import io.klaimflow.runtime.store.Ledger;
import io.klaimflow.runtime.store.Store;
import io.klaimflow.runtime.store.StoreException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Puts a plan in force. It draws a {@link Ticket}, finishes the work in flight of all other plans as that work began, closes their
 * streams, and opens its own. Each step is one transaction and may be repeated, so a crash, an outage or a rival at any point only
 * means starting again.
 */
public final class Takeover {
    /** The run was asked to stop while it finished an earlier plan's turns. */
    public static final class Stopped extends RuntimeException {
        private static final long serialVersionUID = 1L;

        private Stopped() {
            super(null, null, false, false);
        }
    }

    /** How long to wait for an old text's turns to end. It is limited, because the edit may be the fix of an endless loop. */
    private static final long PATIENCE_WITH_OLD_TEXT_MILLIS = 30_000;

    /** Of two rivals that keep voiding each other's tickets, one soon waits for long enough to let the other finish. */
    private static final long MAX_WAIT_FOR_RIVAL_MILLIS = 10_000;

    private final String program;
    private final ProgramText text;
    private final Sites sites;
    private final PlanOptions options;
    private final RunContext context;
    private final Observer observer;
    private final StoredProgram stored;
    private final Admission admission;
    private final Backoff rivalBackoff = new Backoff(MAX_WAIT_FOR_RIVAL_MILLIS);

    /** It is kept through outages, or a takeover that cannot get on would void its rivals' tickets at each try. */
    private @Nullable Ticket held;

    public Takeover(String program, ProgramText text, Sites sites, PlanOptions options, RunContext context) {
        this(program, text, sites, options, context, Admission.OPEN);
    }

    public Takeover(
            String program,
            ProgramText text,
            Sites sites,
            PlanOptions options,
            RunContext context,
            Admission admission) {
        this.admission = admission;
        this.program = program;
        this.text = text;
        this.sites = sites;
        this.options = options;
        this.context = context;
        this.observer = context.supervisor().observer();
        this.stored = new StoredProgram(program, sites);
        stored.texts.add(text);
    }

    /** Gives the lanes of the plan that is in force then. */
    public List<Lane> complete() {

        while (true) {
            Ticket ticket = held != null
                    ? held
                    : new Ticket(
                            program,
                            sites.open(Sites.DEFAULT, true),
                            context.environment().token(),
                            admission);
            held = ticket;
            try {
                return attempt(ticket);
            } catch (Ticket.Superseded superseded) {
                // The next ticket starts from what the stores hold then.
            } catch (RunFailure failure) {
                // Without the newest ticket, what looks like a lost plan or a gap may be a rival's work.
                if (ticket.isNewest()) {
                    throw failure;
                }
            }
            held = null;
            long millis = rivalBackoff.nextMillis();
            if (context.supervisor()
                    .awaitEnd(millis + Math.floorMod(context.environment().token(), millis))) {
                throw new Stopped();
            }
        }
    }

    private List<Lane> attempt(Ticket ticket) {
        while (true) {
            openFormerStores(ticket);
            stored.restoreCheck().requireStores(stored.formerDefaults());
            List<StoredProgram.StreamAt> streams = stored.streams();
            Map<String, Plan> saved = stored.plans();
            StoredInstances instances = new StoredInstances(program, sites.opened());
            Plan plan = choosePlan(saved, instances.texts());
            String id = PlanJson.id(plan);
            if (ticket.stamp(sites.opened())) {
                // Planning has opened a store that has not been read yet.
                continue;
            }
            Deployment deployment = stored.deployment(id, plan);
            PlanActivation activation = new PlanActivation(deployment, ticket, context.environment());
            // A text that cannot run must not stop the one that does.
            activation.checkTables();
            List<StoredProgram.StreamAt> foreign =
                    streams.stream().filter(at -> mustClose(at.stream(), id)).toList();
            if (!foreign.isEmpty()) {
                Map<String, Plan> known = new HashMap<>(saved);
                known.putIfAbsent(id, plan);
                close(ticket, foreign, known);
                // Finished batches may have left instances, whose texts the plan must serve.
                continue;
            }
            instances.requireServedBy(deployment);
            List<Lane> lanes = activation.open();
            announce(plan, saved.values().stream().findFirst(), streams);
            instances.announce(deployment.texts(), observer);
            dropOtherPlans(ticket, lanes, saved);
            return lanes;
        }
    }

    private void openFormerStores(Ticket ticket) {
        try {
            stored.openAll(ticket, (id, plan) -> plan.sites().keySet().forEach(site -> stored.store(plan, site)));
        } catch (StoredProgram.OutOfReach gone) {
            throw new RunFailure(String.valueOf(gone.getMessage()), gone);
        }
    }

    /** The saved plan if it will do and another copy of the program may be running it; else a new one, with only the texts that are in use. */
    private Plan choosePlan(Map<String, Plan> saved, Set<String> inUse) {
        for (Map.Entry<String, Plan> entry : saved.entrySet()) {
            List<String> texts = entry.getValue().texts();
            boolean allInUse = inUse.containsAll(texts.subList(1, texts.size()));
            if (texts.get(0).equals(text.id())
                    && texts.containsAll(inUse)
                    && sameSites(entry.getValue())
                    && (allInUse || !admission.isAlone())) {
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
                stored.texts(texts),
                sites,
                site -> sites.open(site, true).id(),
                options);
    }

    private static boolean mustClose(Ledger.Stream stream, String wantedPlan) {
        return switch (stream.phase()) {
            case CLOSED -> false;
            case CLOSING -> true;
            case PREPARING, OPEN -> !stream.plan().equals(wantedPlan);
        };
    }

    private void close(Ticket ticket, List<StoredProgram.StreamAt> foreign, Map<String, Plan> plans) {
        StreamPhases phases = new StreamPhases(ticket);
        List<Lane> lanes = new ArrayList<>();
        long inFlight = 0;
        for (StoredProgram.StreamAt at : foreign) {
            Ledger.Stream stream = at.stream();
            if (stream.phase() == Ledger.Phase.PREPARING) {
                phases.abandon(at.store(), stream);
                continue;
            }
            stream = stream.phase() == Ledger.Phase.OPEN ? phases.beginClosing(at.store(), stream) : stream;
            if (!plans.containsKey(stream.plan()) && stream.txid() == stream.retired()) {
                // With nothing in flight, a plan that no store has any more is not needed.
                phases.close(at.store(), stream);
            } else {
                lanes.add(stored.lane(stream, plans));
                inFlight += stream.txid() - stream.retired();
            }
        }
        if (inFlight > 0) {
            observer.notice("finishing " + inFlight + (inFlight == 1 ? " batch" : " batches")
                    + " in flight under the last run's plan");
        }
        for (Lane lane : lanes) {
            RestoreCheck.require(lane);
            WrittenMarks.infer(lane);
            finish(lane);
        }
        advanceGenerations(ticket);
        for (Lane lane : lanes) {
            // A restore since the first check would be hidden by the new generation.
            RestoreCheck.require(lane);
            phases.close(lane.source(), lane.source().read(lane::read));
        }
    }

    private void finish(Lane lane) {
        LaneFinisher finisher = new LaneFinisher(lane, context);
        boolean edited = !lane.deployment().texts().newest().id().equals(text.id());
        long deadline = edited ? context.environment().elapsedMillis() + PATIENCE_WITH_OLD_TEXT_MILLIS : Long.MAX_VALUE;
        while (!finisher.finish(
                () -> !context.supervisor().awaitEnd(0) && context.environment().elapsedMillis() < deadline)) {
            if (context.supervisor().awaitEnd(0)) {
                throw new Stopped();
            }
            observer.notice("a turn of the old text is still going after 30 s, so it now goes on beside later tuples");
            finisher.releaseTurns();
        }
    }

    /**
     * Progress rows show a restore only while their plan is in force. So before that ends, each store moves on a generation, and then
     * the others note it. A copy from before can then be told for good.
     */
    private void advanceGenerations(Ticket ticket) {
        List<Store> stores = ticket.stores();
        if (stores.size() < 2) {
            return;
        }
        stored.restoreCheck().requireStores(List.of());
        Map<String, Long> next = new LinkedHashMap<>();
        stores.forEach(store -> next.put(store.id(), ticket.write(store, transaction -> {
            long generation = transaction.catalog().generations(program).getOrDefault(store.id(), 0L) + 1;
            transaction.catalog().raiseGeneration(program, store.id(), generation);
            return generation;
        })));
        stores.forEach(store -> ticket.execute(
                store,
                transaction -> next.forEach(
                        (id, generation) -> transaction.catalog().raiseGeneration(program, id, generation))));
    }

    private void announce(Plan plan, Optional<Plan> last, List<StoredProgram.StreamAt> streams) {
        plan.laneNotes().forEach(observer::notice);
        ClockAhead.in(
                        sites.open(Sites.DEFAULT, true),
                        program,
                        text,
                        context.environment().nowMillis())
                .forEach(clock -> observer.notice(clock.describe()));
        warnOfUnreadInboxes(plan);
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

    private void warnOfUnreadInboxes(Plan plan) {
        for (Store store : sites.opened()) {
            List<String> unread = store.read(transaction -> transaction.inboxes().all().stream()
                    .filter(listed -> listed.inbox().program().equals(program)
                            && !reads(plan, listed.inbox().locality(), store)
                            && (listed.isCaptured() || !transaction.inboxes().isEmpty(listed.inbox())))
                    .map(listed -> listed.inbox().locality()
                            + (listed.isCaptured()
                                    ? ", whose capture goes on collecting changes; `klaim capture PROGRAM --install` removes the captures that are no longer declared"
                                    : ", whose tuples stay until one does, or until `klaim remove`"))
                    .toList());
            unread.forEach(what -> observer.warn("no trigger takes from " + what));
        }
    }

    private boolean reads(Plan plan, String locality, Store store) {
        return !text.triggerHeads(locality).isEmpty()
                && text.locality(locality).isInbound()
                && Objects.requireNonNull(plan.sites().get(plan.placement().get(locality)))
                        .store()
                        .equals(store.id());
    }

    /** Keeps each dropped plan's newest text until the next change, since {@code dead retry --latest} may be moving an instance to it. */
    private void dropOtherPlans(Ticket ticket, List<Lane> lanes, Map<String, Plan> found) {
        Deployment deployment = lanes.get(0).deployment();
        Set<String> kept = Set.of(deployment.id());
        if (kept.containsAll(found.keySet())) {
            return;
        }
        Set<String> texts = new HashSet<>(deployment.plan().texts());
        found.values().forEach(plan -> texts.add(plan.texts().get(0)));
        try {
            Cleanup cleanup = new Cleanup(program, ticket, stored);
            cleanup.dropStreams(lanes);
            cleanup.dropFromSpaces(Optional.of(deployment), found.values());
            ticket.stores()
                    .forEach(store -> ticket.execute(
                            store, transaction -> transaction.catalog().keepOnly(program, kept, texts)));
        } catch (Ticket.Superseded superseded) {
            // This plan is in force, and the rival drops the others.
        } catch (StoreException.Outage outage) {
            observer.notice(outage.getMessage() + "; the next start drops what earlier texts have left");
        }
    }
}
