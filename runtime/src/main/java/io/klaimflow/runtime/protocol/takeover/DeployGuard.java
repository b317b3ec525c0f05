package io.klaimflow.runtime.protocol.takeover;

import io.klaimflow.lang.code.Locality;
import io.klaimflow.lang.code.Program;
import io.klaimflow.runtime.error.Refusal;
import io.klaimflow.runtime.plan.PlanJson;
import io.klaimflow.runtime.program.ProgramText;
import io.klaimflow.runtime.program.TextCache;
import io.klaimflow.runtime.protocol.trace.Observer;
import io.klaimflow.runtime.site.Sites;
import io.klaimflow.runtime.store.Catalog;
import io.klaimflow.runtime.store.Copies;
import io.klaimflow.runtime.store.Store;
import io.klaimflow.runtime.store.StoreException;
import io.klaimflow.runtime.store.Transaction;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Collections;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;

/** Refuses the two starts that would undo work: an old text beside a newer one, and a program that the store knows under another name. */
public final class DeployGuard implements Admission {
    /**
     * What the user has said of the start.
     *
     * @param rollback whether the text is to be the latest, even if it is an earlier one
     * @param isNew whether the program is another than all that are like it
     */
    public record Intent(boolean rollback, boolean isNew) {
        public static final Intent USUAL = new Intent(false, false);
    }

    private final String program;
    private final ProgramText text;
    private final Sites sites;
    private final Intent intent;
    private final Heartbeat heartbeat;
    private boolean wasAdmitted;
    private boolean hasToldOfGoingBack;

    public DeployGuard(String program, ProgramText text, Sites sites, Intent intent, Heartbeat heartbeat) {
        this.program = program;
        this.text = text;
        this.sites = sites;
        this.intent = intent;
        this.heartbeat = heartbeat;
    }

    /**
     * Makes both checks, and changes nothing.
     *
     * @param used the sites of the program
     */
    public void check(Collection<String> used, Observer observer) {
        List<Store> stores = new ArrayList<>();
        for (String site : sites.names().stream().filter(used::contains).toList()) {
            try {
                stores.add(sites.open(site, false));
            } catch (StoreException.Absent none) {
                if (site.equals(Sites.DEFAULT)) {
                    return;
                }
            }
        }
        Store home = stores.get(0);
        List<String> versions = home.read(transaction -> versions(transaction.catalog()));
        Heartbeat.awaitLateBeats(home, program, copy -> supersedes(copy, versions), observer::notice);
        home.read(transaction -> {
            requireNotSuperseded(transaction, versions);
            return true;
        });
        int own = versions.indexOf(text.id());
        if (own >= 0 && own < versions.size() - 1 && !intent.rollback() && !hasToldOfGoingBack) {
            hasToldOfGoingBack = true;
            observer.notice(program + " goes back to an earlier text, since no later one is running");
        }
        if (versions.isEmpty() && !intent.isNew()) {
            requireNotRenamed(stores);
        }
    }

    @Override
    public void admit(Transaction transaction) {
        Catalog catalog = transaction.catalog();
        List<String> versions = versions(catalog);
        requireNotSuperseded(transaction, versions);
        if (catalog.versions(program).isEmpty()) {
            versions.forEach(id -> catalog.makeLatest(program, id));
        }
        if (!versions.contains(text.id()) || rollsBack()) {
            catalog.makeLatest(program, text.id());
        }
        heartbeat.register(transaction);
    }

    @Override
    public void admitted(Store defaultStore) {
        wasAdmitted = true;
        heartbeat.start(defaultStore);
    }

    @Override
    public boolean isAlone() {
        return sites.open(Sites.DEFAULT, true).read(heartbeat::others).isEmpty();
    }

    /** Only once, or it would also undo a deploy that came after it. */
    private boolean rollsBack() {
        return intent.rollback() && !wasAdmitted;
    }

    /** A store of format 1 has noted none, and its plans tell the texts that it still has. */
    private List<String> versions(Catalog catalog) {
        List<String> versions = new ArrayList<>(catalog.versions(program));
        if (versions.isEmpty()) {
            catalog.plans().stream()
                    .filter(saved -> saved.program().equals(program))
                    .flatMap(saved -> PlanJson.read(saved.json()).texts().stream())
                    .distinct()
                    .forEach(id -> versions.add(0, id));
        }
        return versions;
    }

    private boolean supersedes(Copies.Copy copy, List<String> versions) {
        int own = versions.indexOf(text.id());
        return own >= 0 && !rollsBack() && versions.indexOf(copy.text()) > own;
    }

    private void requireNotSuperseded(Transaction transaction, List<String> versions) {
        for (Copies.Copy copy : heartbeat.others(transaction)) {
            if (supersedes(copy, versions)) {
                throw new Refusal("a later text of " + program + " is running, in " + copy.process()
                        + ", and this earlier one would undo that deploy. To go back to it, add --rollback");
            }
        }
    }

    /** A rename may come with an edit, so half of the processes are enough. */
    private void requireNotRenamed(List<Store> stores) {
        Store home = stores.get(0);
        Set<String> own = processes(text);
        Set<String> seen = new HashSet<>();
        for (Catalog.SavedPlan saved :
                home.read(transaction -> transaction.catalog().plans())) {
            String other = saved.program();
            if (seen.add(other)) {
                ProgramText its = new TextCache()
                        .get(stores, other, PlanJson.read(saved.json()).texts().get(0));
                Set<String> shared = processes(its);
                shared.retainAll(own);
                if (!shared.isEmpty() && 2 * shared.size() >= own.size()) {
                    workAtStake(other, its, shared, stores).ifPresent(work -> {
                        throw new Refusal("the store knows these processes under the name " + other + ", " + work
                                + ". If " + program + " is that program, add --name " + other
                                + "; if it is another, add --new");
                    });
                }
            }
        }
    }

    private Optional<String> workAtStake(String other, ProgramText its, Set<String> shared, List<Store> stores) {
        Store home = stores.get(0);
        if (!Collections.disjoint(
                shared, home.read(transaction -> transaction.catalog().started(other)))) {
            return Optional.of("whose run-once work would be done again");
        } else if (!new StoredInstances(other, stores).texts().isEmpty()
                || stores.stream().anyMatch(store -> store.read(transaction -> isInFlight(transaction, other)))) {
            return Optional.of("whose instances would be left behind");
        }
        return its.triggerHeads().stream()
                .map(its::source)
                .filter(source -> source.kind() instanceof Locality.Kafka
                        && text.localities().contains(source))
                .findFirst()
                .map(topic -> "whose records of " + topic.name() + " would be read again");
    }

    static boolean isInFlight(Transaction transaction, String program) {
        return transaction.ledger().streams().stream()
                .filter(stream -> stream.program().equals(program))
                .anyMatch(stream -> stream.retired() < stream.txid()
                        || transaction.continuations().firstRank(stream.id()).isPresent());
    }

    private static Set<String> processes(ProgramText version) {
        return version.program().processes().stream()
                .map(Program.TopLevel::id)
                .collect(Collectors.toCollection(HashSet::new));
    }
}
