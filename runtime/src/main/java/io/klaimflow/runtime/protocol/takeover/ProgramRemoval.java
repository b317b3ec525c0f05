package io.klaimflow.runtime.protocol.takeover;

import io.klaimflow.lang.syntax.Spelling;
import io.klaimflow.runtime.error.Refusal;
import io.klaimflow.runtime.error.RunFailure;
import io.klaimflow.runtime.instance.BatchPayload;
import io.klaimflow.runtime.instance.SharedValues;
import io.klaimflow.runtime.instance.ValueCache;
import io.klaimflow.runtime.plan.Plan;
import io.klaimflow.runtime.plan.Stage;
import io.klaimflow.runtime.site.Sites;
import io.klaimflow.runtime.store.Copies;
import io.klaimflow.runtime.store.Inboxes;
import io.klaimflow.runtime.store.Ledger;
import io.klaimflow.runtime.store.Store;
import io.klaimflow.runtime.store.Transaction;
import java.util.Collection;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;
import java.util.function.Consumer;
import java.util.stream.Stream;

/** {@code klaim remove}: takes all of a program out of its stores, except its spaces. One that is cut short can be repeated. */
public final class ProgramRemoval {
    private final String program;
    private final Sites sites;
    private final boolean force;
    private final StoredProgram stored;

    /** @param force whether to remove it while it runs or has instances */
    public ProgramRemoval(String program, Sites sites, boolean force) {
        this.program = program;
        this.sites = sites;
        this.force = force;
        this.stored = new StoredProgram(program, sites);
    }

    /** @param stores those of the sites that are set up */
    public void remove(Collection<Store> stores, Consumer<String> notice) {
        requireKnown(stores);
        Store home = sites.open(Sites.DEFAULT, false);
        Heartbeat.awaitLateBeats(home, program, copy -> !force, notice);
        Ticket ticket = new Ticket(program, home, 0, new Admission() {
            @Override
            public void admit(Transaction transaction) {
                requireStopped(transaction);
            }
        });
        try {
            stored.openAll(ticket, (id, plan) -> plan.sites().keySet().forEach(site -> open(plan, site)));
            if (!force) {
                requireNoWork();
            }
            Map<String, Plan> plans = stored.plans();
            requireDefault(plans, home);
            Set<String> former =
                    new HashSet<>(home.read(transaction -> transaction.catalog().generations(program))
                            .keySet());
            ticket.stores().forEach(store -> former.remove(store.id()));
            if (!former.isEmpty()) {
                notice.accept(program + " once used a store that was not given, and that keeps a note of it. Before "
                        + program + " uses it again, repeat this command with its --site");
            }
            stored.streams().forEach(at -> close(ticket, at, plans));
            Cleanup cleanup = new Cleanup(program, ticket, stored);
            cleanup.dropStreams(List.of());
            cleanup.dropFromSpaces(Optional.empty(), plans.values());
            ticket.stores().forEach(store -> inboxes(store).forEach(listed -> drop(store, listed, ticket)));
            // The default store is last, because its plans lead to the others.
            for (int i = ticket.stores().size() - 1; i >= 0; i--) {
                ticket.execute(ticket.stores().get(i), transaction -> {
                    SharedValues values = SharedValues.of(transaction, new ValueCache());
                    transaction.catalog().remove(program).forEach(values::release);
                    values.write(transaction);
                });
            }
        } catch (Ticket.Superseded superseded) {
            throw new RunFailure(
                    "a run of " + program + " has started meanwhile; stop it, and remove the program again");
        }
    }

    /** A run that was refused at its first start has left a ticket, and no plan. */
    private void requireKnown(Collection<Store> stores) {
        Set<String> known = new TreeSet<>();
        stores.forEach(store ->
                store.read(transaction -> transaction.catalog().plans()).forEach(saved -> known.add(saved.program())));
        if (!known.contains(program)
                && stores.stream().allMatch(store -> inboxes(store).isEmpty())
                && stores.stream()
                        .allMatch(store ->
                                store.read(transaction -> transaction.catalog().ticket(program)) == 0)) {
            throw new Refusal("no program called '" + program + "' has run on " + sites.address(Sites.DEFAULT) + "; "
                    + Spelling.hint(program, known, "'klaim programs' lists them"));
        }
    }

    private void open(Plan plan, String site) {
        try {
            stored.store(plan, site);
        } catch (StoredProgram.OutOfReach gone) {
            if (!force) {
                throw new Refusal(
                        program + " also uses "
                                + Objects.requireNonNull(plan.sites().get(site)).address()
                                + ", which was not given or is out of reach. Name it with --site or --config, or leave what is there with --force");
            }
        }
    }

    /** Only there could it be seen whether the program is running. */
    private void requireDefault(Map<String, Plan> plans, Store home) {
        plans.values().stream()
                .findFirst()
                .map(plan -> Objects.requireNonNull(plan.sites().get(Sites.DEFAULT)))
                .filter(site -> !force && !site.store().equals(home.id()))
                .ifPresent(site -> {
                    throw new Refusal("the default store of " + program + " is " + site.address()
                            + "; give the --store, --site or --config of its run, or add --force");
                });
    }

    private void requireStopped(Transaction transaction) {
        long now = transaction.nowMillis();
        for (Copies.Copy copy : transaction.copies().of(program)) {
            if (!force && copy.isRunning(now)) {
                throw new Refusal(program + " is running, in " + copy.process() + ". Stop it first, or add --force");
            }
        }
    }

    private List<Inboxes.Listed> inboxes(Store store) {
        return store.read(transaction -> transaction.inboxes().all()).stream()
                .filter(listed -> listed.inbox().program().equals(program))
                .toList();
    }

    /** A listener may have stored a delivery since {@link #requireNoWork}. */
    private void drop(Store store, Inboxes.Listed listed, Ticket ticket) {
        if (!store.schema().dropInbox(listed.inbox(), !force && !listed.isCaptured(), ticket::require)) {
            throw unhandled(listed);
        }
    }

    private Refusal unhandled(Inboxes.Listed listed) {
        return new Refusal(program + " has yet to handle tuples of "
                + listed.inbox().locality() + ", which 'klaim status' counts. Run it, or give them up with --force");
    }

    /** A table's changes never stop coming, so they are no reason to refuse. */
    private void requireNoWork() {
        for (Store store : sites.opened()) {
            for (Inboxes.Listed listed : inboxes(store)) {
                if (!listed.isCaptured()
                        && !store.read(transaction -> transaction.inboxes().isEmpty(listed.inbox()))) {
                    throw unhandled(listed);
                }
            }
        }
        if (!new StoredInstances(program, sites.opened()).texts().isEmpty()
                || sites.opened().stream()
                        .anyMatch(store -> store.read(transaction -> DeployGuard.isInFlight(transaction, program)))) {
            throw new Refusal(
                    program
                            + " still has instances, which 'klaim programs' counts. Let them end, or give them up with --force");
        }
    }

    /** Gives up the stream's work in flight, with the references that this has to large values. A run can then start nothing more. */
    private void close(Ticket ticket, StoredProgram.StreamAt at, Map<String, Plan> plans) {
        String id = at.stream().id();
        List<Stage> stages = Stream.ofNullable(plans.get(at.stream().plan()))
                .flatMap(plan -> plan.flows().stream())
                .filter(flow -> flow.id().equals(at.stream().flow()))
                .flatMap(flow -> flow.stages().stream())
                .toList();

        ticket.execute(at.store(), transaction -> {
            Ledger ledger = transaction.ledger();
            Ledger.Stream row = ledger.stream(id).orElseThrow();
            SharedValues values = SharedValues.of(transaction, new ValueCache());
            for (long txid = row.retired() + 1; !stages.isEmpty() && txid <= row.txid(); txid++) {
                ledger.journal(id, stages.get(0).id(), txid)
                        .forEach(entry -> BatchPayload.release(entry.payload(), values));
            }
            Stream.generate(() -> transaction.continuations().take(id))
                    .takeWhile(Optional::isPresent)
                    .forEach(chunk -> BatchPayload.release(chunk.orElseThrow().payload(), values));
            ledger.update(row.retiredAt(row.txid(), row.token()).heldBy(row.plan(), row.epoch(), Ledger.Phase.CLOSED));
            values.write(transaction);
        });
    }
}
