package io.klaimflow.console.view;

import io.klaimflow.runtime.admin.UnmatchedTuples;
import io.klaimflow.runtime.error.Refusal;
import io.klaimflow.runtime.error.RunFailure;
import io.klaimflow.runtime.model.Space;
import io.klaimflow.runtime.plan.Plan;
import io.klaimflow.runtime.plan.PlanJson;
import io.klaimflow.runtime.program.TextCache;
import io.klaimflow.runtime.site.Sites;
import io.klaimflow.runtime.store.Catalog;
import io.klaimflow.runtime.store.Store;
import io.klaimflow.runtime.store.StoreException;
import java.util.ArrayList;
import java.util.Collection;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.LongSupplier;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Makes overviews. However many ask, it keeps the stores busy for a fifth of the time at most. */
public final class OverviewCache {
    private static final long SHORTEST_REST_MILLIS = 400;
    private static final int REST_PER_WORK = 4;

    private final LongSupplier clock;
    private final TupleAges ages = new TupleAges();
    private final StallDetector stalls = new StallDetector();
    private final RecentSamples samples = new RecentSamples();
    private TextCache texts = new TextCache();
    private List<Catalog.SavedPlan> plans = List.of();
    private final AtomicBoolean outdated = new AtomicBoolean();
    private @Nullable Overview latest;
    private long freshUntilMillis;

    public OverviewCache(LongSupplier clock) {
        this.clock = clock;
    }

    /** After a change, so that whoever made it sees it. */
    public void forget() {
        outdated.set(true);
    }

    public synchronized Overview overview(Sites sites) {
        long now = clock.getAsLong();
        if (outdated.getAndSet(false) || latest == null || now >= freshUntilMillis || now < latest.atMillis()) {
            latest = read(sites, now);
            samples.note(latest);
            long end = clock.getAsLong();
            // Waiting for a store that does not answer is no work of its.
            long work = latest.problems().isEmpty() ? end - now : 0;
            freshUntilMillis = end + Math.max(SHORTEST_REST_MILLIS, REST_PER_WORK * work);
        }
        return latest.askedAt(clock.getAsLong());
    }

    public List<Overview.Sample> recent(String program) {
        return samples.of(program);
    }

    private Overview read(Sites sites, long now) {
        List<Overview.Site> siteViews = new ArrayList<>();
        List<Overview.Space> spaces = new ArrayList<>();
        List<String> problems = new ArrayList<>();
        Map<String, StoreContents> byStore = new LinkedHashMap<>();
        for (String site : sites.names()) {
            boolean present = false;
            try {
                Store store = sites.open(site, false);
                spaces.addAll(spaces(site, store, now));
                byStore.put(store.id(), StoreContents.of(store));
                present = true;
            } catch (StoreException.Absent notYet) {
                // The first run or put makes it.
            } catch (StoreException | Refusal | RunFailure e) {
                problems.add(String.valueOf(e.getMessage()));
            }
            siteViews.add(new Overview.Site(site, sites.address(site), present));
        }
        List<Overview.Program> programs = new ArrayList<>();
        Set<String> unseen = new TreeSet<>();
        List<Catalog.SavedPlan> newest = List.copyOf(newestPlans(byStore.values()));
        // A console outlives many edits, whose texts must not pile up.
        texts = newest.equals(plans) ? texts : new TextCache();
        plans = newest;
        for (Catalog.SavedPlan saved : newest) {
            try {
                Plan plan = PlanJson.read(saved.json());
                programs.add(new ProgramOverviewBuilder(saved.id(), plan, byStore, texts, now).read(stalls));
                plan.sites().values().stream()
                        .filter(site -> !byStore.containsKey(site.store()))
                        .forEach(site -> unseen.add(site.address()));
            } catch (StoreException | RunFailure e) {
                problems.add(saved.program() + ": " + e.getMessage());
            }
        }
        siteViews.stream().filter(site -> !site.present()).forEach(site -> unseen.remove(site.address()));
        return new Overview(now, 0, siteViews, spaces, programs, problems, List.copyOf(unseen));
    }

    private List<Overview.Space> spaces(String site, Store store, long now) {
        List<Overview.Space> views = new ArrayList<>();
        UnmatchedTuples unmatched = new UnmatchedTuples(store, texts);
        for (Space space : Stream.concat(store.schema().spaces().stream(), Stream.of(Space.FRESH))
                .toList()) {
            long unmatchedTuples = unmatched.count(space);
            Overview.Space view = store.read(tx -> new Overview.Space(
                    space.name(),
                    site,
                    tx.spaces().size(space),
                    ages.oldestMillis(store, space, tx.spaces(), now),
                    unmatchedTuples));
            if (!space.equals(Space.FRESH) || view.tuples().value() > 0) {
                views.add(view);
            }
        }
        return views;
    }

    /** By program. The default store comes first, and has the say. */
    private static Collection<Catalog.SavedPlan> newestPlans(Collection<StoreContents> stores) {
        Map<String, Catalog.SavedPlan> newest = new TreeMap<>();
        stores.forEach(held -> held.plans().forEach(plan -> newest.putIfAbsent(plan.program(), plan)));
        return newest.values();
    }
}
