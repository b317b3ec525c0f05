package io.klaimflow.console;

import io.klaimflow.console.view.Listings;
import io.klaimflow.console.view.OverviewCache;
import io.klaimflow.console.view.SpaceBrowser;
import io.klaimflow.lang.Klaim;
import io.klaimflow.lang.Rejected;
import io.klaimflow.lang.value.Failure;
import io.klaimflow.lang.value.Json;
import io.klaimflow.lang.value.Pattern;
import io.klaimflow.runtime.admin.*;
import io.klaimflow.runtime.admin.ChangeResult;
import io.klaimflow.runtime.admin.DeadLetterAdmin;
import io.klaimflow.runtime.admin.InstanceFilter;
import io.klaimflow.runtime.admin.InstanceRef;
import io.klaimflow.runtime.admin.PauseAdmin;
import io.klaimflow.runtime.admin.SpaceAdmin;
import io.klaimflow.runtime.admin.WaiterAdmin;
import io.klaimflow.runtime.error.Refusal;
import io.klaimflow.runtime.model.Seek;
import io.klaimflow.runtime.model.Space;
import io.klaimflow.runtime.site.Sites;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Function;

/** What each path does. A GET changes nothing. */
final class Routes {
    private static final int PAGE_ROWS = 50;

    private interface Route {
        Object answer(Request request, Sites sites);
    }

    private final RequestGuard guard;
    private final Connections connections;
    private final OverviewCache lookout = new OverviewCache(System::currentTimeMillis);

    private final Map<String, Route> reads = Map.of(
            "/metrics", (request, sites) -> Metrics.of(lookout.overview(sites)),
            "/api/overview", (request, sites) -> lookout.overview(sites),
            "/api/source",
                    (request, sites) -> Listings.source(sites, request.required("program"), request.required("text")),
            "/api/attempts", (request, sites) -> Listings.attempts(sites, request.required("program")),
            "/api/tuples", Routes::browse,
            "/api/waiting",
                    (request, sites) -> Listings.waiting(sites, filter(request), after(request), limit(request)),
            "/api/dead", (request, sites) -> Listings.dead(sites, filter(request), after(request), limit(request)));

    private final Map<String, Route> changes = Map.of(
            "/api/tuples", Routes::put,
            "/api/pause",
                    (request, sites) -> Map.of("changed", PauseAdmin.set(sites, request.required("program"), true)),
            "/api/resume",
                    (request, sites) -> Map.of("changed", PauseAdmin.set(sites, request.required("program"), false)),
            "/api/dead/retry", Routes::retry,
            "/api/dead/drop",
                    (request, sites) ->
                            report(new DeadLetterAdmin(sites).drop(chosen(request, new DeadLetterAdmin(sites)::refs))),
            "/api/waiting/cancel",
                    (request, sites) -> report(new WaiterAdmin(sites)
                            .cancel(chosen(request, new WaiterAdmin(sites)::refs), System.currentTimeMillis())));

    Routes(RequestGuard guard, Connections connections) {
        this.guard = guard;
        this.connections = connections;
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
                    .reply(guard.admits(request));
        }
        Route route = reads.get(path);
        return route != null
                ? follow(route, request)
                : Assets.find(path).orElseThrow(() -> new HttpError(404, "there is no such page"));
    }

    private Reply follow(Route route, Request request) {
        if (!guard.admits(request)) {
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
        return SpaceBrowser.of(sites, request.optional("site"), request.required("space"))
                .page(pattern, afterId, limit(request));
    }

    private static Pattern pattern(String template) {
        try {
            return Klaim.pattern(template);
        } catch (Rejected e) {
            throw new Refusal(e.diagnostic().render("template", template));
        }
    }

    private static Object put(Request request, Sites sites) {
        String space = request.required("space");
        SpaceAdmin tuples = new SpaceAdmin(sites);
        if (space.equals(Space.FRESH.name()) || !tuples.exists(space)) {
            throw new Refusal("there is no space '" + space + "' to add to at " + sites.address(sites.siteOf(space)));
        }
        try {
            return Map.of(
                    "added", tuples.put(List.of(new SpaceAdmin.Load(space, List.of(Json.parseTuple(request.body()))))));
        } catch (Failure e) {
            throw new Refusal(e.reason());
        }
    }

    private static Object retry(Request request, Sites sites) {
        DeadLetterAdmin dead = new DeadLetterAdmin(sites);
        List<InstanceRef> refs = chosen(request, dead::refs);
        boolean newKey = request.flag("new-key");
        return report(request.flag("latest") ? dead.retryOnLatest(refs, newKey) : dead.retry(refs, newKey));
    }

    private static List<InstanceRef> chosen(Request request, Function<InstanceFilter, List<InstanceRef>> all) {
        List<InstanceRef> named =
                request.all("id").stream().map(InstanceRef::parse).toList();
        if (request.flag("all") != named.isEmpty()) {
            throw new Refusal("give either id or all=true");
        }
        return named.isEmpty() ? all.apply(filter(request)) : named;
    }

    private static Object report(ChangeResult changes) {
        Map<String, Integer> refused = new LinkedHashMap<>();
        changes.refused().forEach((reason, refs) -> refused.put(reason, refs.size()));
        return Map.of("done", changes.done(), "refused", refused);
    }

    private static InstanceFilter filter(Request request) {
        return new InstanceFilter(
                request.optional("program").orElse(null),
                request.number("line", 1, Integer.MAX_VALUE).map(Long::intValue).orElse(null));
    }

    private static InstanceRef after(Request request) {
        return request.optional("after").map(InstanceRef::parse).orElse(InstanceRef.START);
    }

    private static int limit(Request request) {
        return request.number("limit", 1, 1000).map(Long::intValue).orElse(PAGE_ROWS);
    }
}
