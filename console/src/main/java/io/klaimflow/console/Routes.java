package io.klaimflow.console;

import io.klaimflow.console.view.HistoryViews;
import io.klaimflow.console.view.InstanceList;
import io.klaimflow.console.view.ListPage;
import io.klaimflow.console.view.Listings;
import io.klaimflow.console.view.OverviewCache;
import io.klaimflow.console.view.SpaceBrowser;
import io.klaimflow.lang.Klaim;
import io.klaimflow.lang.Rejected;
import io.klaimflow.lang.value.Pattern;
import io.klaimflow.runtime.admin.*;
import io.klaimflow.runtime.admin.CallAdmin;
import io.klaimflow.runtime.admin.ChangeResult;
import io.klaimflow.runtime.admin.DeadLetterAdmin;
import io.klaimflow.runtime.admin.InstanceFilter;
import io.klaimflow.runtime.admin.InstanceRef;
import io.klaimflow.runtime.admin.PauseAdmin;
import io.klaimflow.runtime.admin.WaiterAdmin;
import io.klaimflow.runtime.error.Refusal;
import io.klaimflow.runtime.model.Seek;
import io.klaimflow.runtime.site.Sites;
import io.klaimflow.runtime.store.StoreException;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.Set;

/** What each path does. A GET changes nothing. */
final class Routes {
    private static final int PAGE_ROWS = 50;
    private static final String METRICS = "/metrics";

    private interface Route {
        Object answer(Request request, Sites sites);
    }

    private final RequestGuard guard;
    private final Connections connections;
    private final OverviewCache lookout = new OverviewCache(System::currentTimeMillis);

    private final Selections selections = new Selections();
    private final Map<String, Route> reads = new HashMap<>();
    private final Map<String, Route> changes = new HashMap<>();

    Routes(RequestGuard guard, Connections connections) {
        this.guard = guard;
        this.connections = connections;
        addReads();
        addChanges();
    }

    private void addReads() {
        reads.put(METRICS, (request, sites) -> Metrics.of(lookout.overview(sites)));
        reads.put("/api/overview", (request, sites) -> lookout.overview(sites));
        reads.put("/api/recent", (request, sites) -> new ListPage<>(lookout.recent(request.required("program")), null));
        reads.put(
                "/api/source",
                (request, sites) ->
                        Listings.source(answering(sites), request.required("program"), request.required("text")));
        reads.put("/api/attempts", (request, sites) -> Listings.attempts(sites, request.required("program")));
        reads.put("/api/tuples", Routes::browse);
        reads.put("/api/find", (request, sites) -> HistoryViews.find(answering(sites), request.required("value")));
        reads.put("/api/history", (request, sites) -> HistoryViews.history(answering(sites), request.required("id")));
        reads.put(
                "/api/held",
                (request, sites) ->
                        Listings.held(answering(sites), request.required("program"), after(request), limit(request)));
        for (InstanceList.Kind kind : InstanceList.Kind.values()) {
            String path = "/api/" + kind.name().toLowerCase(Locale.ROOT);
            reads.put(path, (request, sites) -> new InstanceList(kind, answering(sites))
                    .page(filter(request), after(request), limit(request)));
            reads.put(
                    path + "/groups",
                    (request, sites) -> new ListPage<>(
                            new InstanceList(kind, answering(sites)).groups(request.required("program")), null));
            reads.put(path + "/whole", (request, sites) -> new InstanceList(kind, sites)
                    .get(InstanceRef.parse(request.required("id")), true)
                    .orElseThrow(() -> new Refusal("It is no longer there.")));
            changes.put(
                    path + "/select",
                    (request, sites) -> selections.make(new InstanceList(kind, answering(sites)), filter(request)));
        }
    }

    private void addChanges() {
        changes.put("/api/tuples", (request, sites) -> {
            browser(request, sites).add(request.body());
            return Map.of("added", 1);
        });
        changes.put(
                "/api/pause",
                (request, sites) -> Map.of("changed", PauseAdmin.set(sites, request.required("program"), true)));
        changes.put(
                "/api/resume",
                (request, sites) -> Map.of("changed", PauseAdmin.set(sites, request.required("program"), false)));
        changes.put("/api/dead/retry", this::retry);
        changes.put(
                "/api/dead/drop",
                (request, sites) ->
                        report(new DeadLetterAdmin(sites).drop(chosen(request, InstanceList.Kind.DEAD, sites))));
        changes.put(
                "/api/waiting/cancel",
                (request, sites) -> report(new WaiterAdmin(sites)
                        .cancel(chosen(request, InstanceList.Kind.WAITING, sites), System.currentTimeMillis())));
        changes.put(
                "/api/calls/retry",
                (request, sites) ->
                        report(new CallAdmin(sites).retry(chosen(request, InstanceList.Kind.CALLS, sites))));
        changes.put(
                "/api/calls/cancel",
                (request, sites) -> report(new CallAdmin(sites)
                        .cancel(chosen(request, InstanceList.Kind.CALLS, sites), System.currentTimeMillis())));
    }

    /** Leaves out the stores that are down, unless all are. The overview names them. */
    private static Sites answering(Sites sites) {
        Set<String> down = new HashSet<>();
        for (String site : sites.names().size() > 1 ? sites.names() : List.<String>of()) {
            try {
                sites.open(site, false).read(tx -> tx.catalog().isPaused(""));
            } catch (StoreException.Absent notYet) {
                // The lists pass over it by themselves.
            } catch (StoreException failure) {
                down.add(site);
            }
        }
        return down.size() == sites.names().size() ? sites : sites.without(down);
    }

    Reply answer(Request request) {
        guard.checkProvenance(request);
        String path = request.path();
        if (request.method().equals("POST") && changes.containsKey(path)) {
            try {
                return follow(changes.get(path), request);
            } finally {
                if (guard.admits(request)) {
                    lookout.forget();
                }
            }
        }
        boolean reading = Set.of("GET", "HEAD").contains(request.method());
        if (!reading || (changes.containsKey(path) && !reads.containsKey(path))) {
            throw new HttpError(405, "this path does not take " + request.method());
        }
        if (path.equals("/health")) {
            return Health.of(connections.use(lookout::overview), request.optional("program"))
                    .reply(guard.admitsMonitor(request));
        }
        Route route = reads.get(path);
        return route != null
                ? follow(route, request)
                : Assets.find(path).orElseThrow(() -> new HttpError(404, "there is no such page"));
    }

    private Reply follow(Route route, Request request) {
        if (!(request.path().equals(METRICS) ? guard.admitsMonitor(request) : guard.admits(request))) {
            throw new HttpError(401, "this console needs its token");
        }
        Object answer = connections.use(sites -> route.answer(request, sites));
        return answer instanceof Reply reply ? reply : Reply.json(200, answer);
    }

    private static Object browse(Request request, Sites sites) {
        Pattern pattern = request.optional("template")
                .filter(text -> !text.isBlank())
                .map(Routes::pattern)
                .orElse(null);
        long afterId = request.number("after", Long.MIN_VALUE, Long.MAX_VALUE).orElse(Seek.START);
        return browser(request, sites).page(pattern, afterId, limit(request));
    }

    private static SpaceBrowser browser(Request request, Sites sites) {
        return SpaceBrowser.of(sites, request.optional("site"), request.required("space"), request.flag("whole"));
    }

    private static Pattern pattern(String template) {
        try {
            return Klaim.pattern(template);
        } catch (Rejected e) {
            throw new Refusal(e.diagnostic().render("template", template));
        }
    }

    private Object retry(Request request, Sites sites) {
        DeadLetterAdmin dead = new DeadLetterAdmin(sites);
        List<InstanceRef> refs = chosen(request, InstanceList.Kind.DEAD, sites);
        boolean newKey = request.flag("new-key");
        return report(request.flag("latest") ? dead.retryOnLatest(refs, newKey) : dead.retry(refs, newKey));
    }

    private List<InstanceRef> chosen(Request request, InstanceList.Kind kind, Sites sites) {
        Optional<String> selection = request.optional("selection");
        if (selection.isPresent()) {
            return selections.take(kind, selection.get());
        }
        List<InstanceRef> named =
                request.all("id").stream().map(InstanceRef::parse).toList();
        if (request.flag("all") != named.isEmpty()) {
            throw new Refusal("give either id or all=true");
        }
        return named.isEmpty() ? new InstanceList(kind, sites).refs(filter(request)) : named;
    }

    private static Object report(ChangeResult changes) {
        Map<String, Integer> refused = new LinkedHashMap<>();
        changes.refused().forEach((reason, refs) -> refused.put(reason, refs.size()));
        return Map.of("done", changes.done(), "refused", refused);
    }

    private static InstanceFilter filter(Request request) {
        return new InstanceFilter(
                request.optional("program").orElse(null),
                request.number("line", 1, Integer.MAX_VALUE).map(Long::intValue).orElse(null),
                request.optional("group").orElse(null));
    }

    private static InstanceRef after(Request request) {
        return request.optional("after").map(InstanceRef::parse).orElse(InstanceRef.START);
    }

    private static int limit(Request request) {
        return request.number("limit", 1, 1000).map(Long::intValue).orElse(PAGE_ROWS);
    }
}
