package io.klaimflow.runtime.admin;

import io.klaimflow.lang.syntax.Spelling;
import io.klaimflow.runtime.error.Refusal;
import io.klaimflow.runtime.plan.Plan;
import io.klaimflow.runtime.plan.PlanJson;
import io.klaimflow.runtime.site.Sites;
import io.klaimflow.runtime.store.Catalog;
import io.klaimflow.runtime.store.Ledger;
import io.klaimflow.runtime.store.Store;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;

/** Pauses and resumes programs. A pause is a row in each of the program's stores, so it holds for any run, now or later. */
public final class PauseAdmin {
    private PauseAdmin() {}

    /**
     * Says whether that changed anything. Once a pause has returned, no batch is made and no call is started; those in
     * flight end as usual.
     *
     * @throws Refusal if the stores know no such program, or one of its stores is not among the sites
     */
    public static boolean set(Sites sites, String program, boolean paused) {
        boolean changed = false;
        for (Store store : storesOf(sites, program)) {
            changed |= StoreAccess.write(store, tx -> tx.catalog().setPaused(program, paused));
            if (paused) {
                awaitSources(store, program);
            }
        }
        return changed;
    }

    /** A source that looked before the pause was written still holds its stream's row. */
    private static void awaitSources(Store store, String program) {
        for (Ledger.Stream stream : store.read(tx -> tx.ledger().streams())) {
            if (stream.program().equals(program) && stream.phase() == Ledger.Phase.OPEN) {
                StoreAccess.write(store, tx -> tx.ledger().stream(stream.id()));
            }
        }
    }

    /** The default store first: a run carries its pause over to the others. */
    private static List<Store> storesOf(Sites sites, String program) {
        List<Store> stores = new ArrayList<>();
        Set<String> programs = new TreeSet<>();
        Plan newest = null;
        for (Store store : StoreAccess.existing(sites).values()) {
            List<Catalog.SavedPlan> plans = store.read(tx -> tx.catalog().plans());
            plans.forEach(plan -> programs.add(plan.program()));
            Optional<Catalog.SavedPlan> own = plans.stream()
                    .filter(plan -> plan.program().equals(program))
                    .findFirst();
            if (own.isPresent()) {
                stores.add(store);
                newest = newest != null ? newest : PlanJson.read(own.get().json());
            }
        }
        if (newest == null) {
            throw new Refusal("no program called '" + program + "' has run on " + sites.address(Sites.DEFAULT) + "; "
                    + Spelling.hint(
                            program,
                            programs,
                            programs.isEmpty()
                                    ? "run it first"
                                    : "the programs there are " + String.join(", ", programs)));
        }
        for (Plan.Site site : newest.sites().values()) {
            if (stores.stream().noneMatch(store -> store.id().equals(site.store()))) {
                throw new Refusal(
                        program + " also uses " + site.address() + "; give the --store, --site or --config of its run");
            }
        }
        return stores;
    }
}
