package io.klaimflow.runtime.protocol.takeover;

import io.klaimflow.lang.code.Locality;
import io.klaimflow.runtime.error.RunFailure;
import io.klaimflow.runtime.plan.Plan;
import io.klaimflow.runtime.plan.PlanJson;
import io.klaimflow.runtime.program.ProgramText;
import io.klaimflow.runtime.program.ProgramTexts;
import io.klaimflow.runtime.program.TextCache;
import io.klaimflow.runtime.protocol.lane.Deployment;
import io.klaimflow.runtime.protocol.lane.Lane;
import io.klaimflow.runtime.protocol.restore.RestoreCheck;
import io.klaimflow.runtime.protocol.restore.Snapshot;
import io.klaimflow.runtime.site.Sites;
import io.klaimflow.runtime.store.Catalog;
import io.klaimflow.runtime.store.Ledger;
import io.klaimflow.runtime.store.Store;
import io.klaimflow.runtime.store.StoreException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.function.BiConsumer;

/** What the stores remember of one program: its texts, its plans and its streams. */
final class StoredProgram {
    /** A stream, and the store that holds it. */
    record StreamAt(Store store, Ledger.Stream stream) {}

    /** A store that a saved plan needs, and that cannot be opened. */
    static final class OutOfReach extends RuntimeException {
        private static final long serialVersionUID = 1L;

        private OutOfReach(String message, Throwable cause) {
            super(message, cause);
        }
    }

    private final String program;
    private final Sites sites;
    final TextCache texts = new TextCache();

    StoredProgram(String program, Sites sites) {
        this.program = program;
        this.sites = sites;
    }

    /** The plans that the open stores have, by id, the default store's newest first. */
    Map<String, Plan> plans() {
        Map<String, Plan> plans = new LinkedHashMap<>();
        for (Store store : sites.opened()) {
            for (Catalog.SavedPlan saved :
                    store.read(transaction -> transaction.catalog().plans())) {
                if (saved.program().equals(program)) {
                    plans.computeIfAbsent(saved.id(), id -> PlanJson.read(saved.json()));
                }
            }
        }
        return plans;
    }

    /** Opens the stores of all saved plans, and of the plans that those stores have. Each is stamped before it is read. */
    void openAll(Ticket ticket, BiConsumer<String, Plan> opener) {
        ticket.stamp(sites.opened());
        do {
            plans().forEach(opener);
        } while (ticket.stamp(sites.opened()));
    }

    /** The other default stores that saved plans name, where their texts have work that must not begin twice. */
    List<Snapshot.FormerDefault> formerDefaults() {
        Store home = sites.open(Sites.DEFAULT, true);
        Map<String, Snapshot.FormerDefault> former = new LinkedHashMap<>();
        for (Store witness : sites.opened()) {
            for (Catalog.SavedPlan saved :
                    witness.read(transaction -> transaction.catalog().plans())) {
                Plan plan = saved.program().equals(program) ? PlanJson.read(saved.json()) : null;
                Plan.Site was = plan == null ? null : plan.sites().get(Sites.DEFAULT);
                if (plan != null && was != null && !was.store().equals(home.id()) && beginsOnce(plan)) {
                    former.putIfAbsent(
                            was.store(),
                            new Snapshot.FormerDefault(home.address(), was.store(), was.address(), witness.address()));
                }
            }
        }
        return List.copyOf(former.values());
    }

    private boolean beginsOnce(Plan plan) {
        ProgramText text = texts(plan.texts()).newest();
        return text.program().processes().stream()
                .anyMatch(process -> !process.trigger()
                        || text.source(text.step(process.entry())).kind() instanceof Locality.Kafka);
    }

    RestoreCheck restoreCheck() {
        return new RestoreCheck(program, sites.opened(), sites.endpoints());
    }

    List<StreamAt> streams() {
        List<StreamAt> streams = new ArrayList<>();
        for (Store store : sites.opened()) {
            store.read(transaction -> transaction.ledger().streams()).stream()
                    .filter(stream -> stream.program().equals(program))
                    .forEach(stream -> streams.add(new StreamAt(store, stream)));
        }
        return streams;
    }

    /** The stream as the plan that holds it runs it. */
    Lane lane(Ledger.Stream stream, Map<String, Plan> saved) {
        Plan plan = saved.get(stream.plan());
        if (plan == null) {
            throw new RunFailure(
                    "no store has the plan " + stream.plan() + " of " + program + ", which batches in flight need;"
                            + " run the program with its last text, sites and flags to finish them");
        }
        return deployment(stream.plan(), plan).lane(stream);
    }

    Deployment deployment(String id, Plan plan) {
        Map<String, Store> stores = new HashMap<>();
        plan.sites().keySet().forEach(site -> stores.put(site, store(plan, site)));
        return Deployment.of(id, plan, texts(plan.texts()), stores, sites);
    }

    /**
     * Finds a saved plan's store: by its id wherever it is now, or else whatever is at its address, which the restore check will then
     * judge.
     *
     * @throws OutOfReach if there is none
     */
    Store store(Plan plan, String siteName) {
        Plan.Site site = Objects.requireNonNull(plan.sites().get(siteName));
        Optional<Store> moved = sites.opened().stream()
                .filter(store -> store.id().equals(site.store()))
                .findFirst();
        if (moved.isPresent()) {
            return moved.get();
        }
        for (String configured : sites.names()) {
            if (sites.address(configured).equals(site.address())) {
                return sites.open(configured, true);
            }
        }
        try {
            return sites.openFormer(site.address());
        } catch (StoreException failure) {
            throw new OutOfReach(
                    "the last run of " + program + " used the store " + site.address()
                            + ", which may hold unfinished work and is" + " out of reach (" + failure.getMessage()
                            + "). Name it with --site, or give it up with `klaim accept-gap PROGRAM`",
                    failure);
        }
    }

    ProgramTexts texts(List<String> ids) {
        return new ProgramTexts(
                ids.stream().map(id -> texts.get(sites.opened(), program, id)).toList());
    }
}
