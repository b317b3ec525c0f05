package io.klaimflow.benchmark;

import io.klaimflow.testkit.WebServer;
import java.io.IOException;
import java.nio.file.Files;
import java.sql.SQLException;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;

/**
 * Instances that each make some calls in a row, to a service that answers at once. It is timed at the service, after the first
 * third of the calls.
 *
 * @param isDistant whether the database is behind a {@link DelayProxy}
 */
record CallChains(Kind kind, Entrant entrant, int instances, int calls, boolean isDistant, boolean hasHistory)
        implements Trial {
    private static final String PROGRAM = """
            newloc(orders : sql).
            newloc(done : sql).
            newloc(billing : service).
            proc call(n, last) { out(n)@billing. in(200, !receipt)@billing. if n < last then call(n + 1, last) else out(n, receipt)@done }
            in(!id)@orders. call((id - 1) * %1$d + 1, id * %1$d)
            """;

    @Override
    public String name() {
        return fixture() + ", " + entrant.title + (isDistant ? ", 1 ms away" : "")
                + (hasHistory ? "" : ", history off");
    }

    @Override
    public String fixture() {
        return instances == 1
                ? Workloads.number(calls) + " calls in a row"
                : Workloads.number(instances) + " workflows of " + calls + " calls";
    }

    /** Its rate is in workflows, or in calls if there is only one. */
    @Override
    public Map<Quantity, Double> run(Lab lab) throws IOException, SQLException, InterruptedException {
        try (Rig rig = lab.empty(kind, entrant);
                WebServer service =
                        new WebServer(request -> WebServer.Response.of(200, "\"receipt" + request.body() + "\""))) {
            Files.writeString(
                    rig.settings(),
                    (hasHistory ? "" : WithoutHistory.SETTING) + "[sites.billing]\nurl = \"" + service.url() + "\"\n");
            if (!isDistant) {
                return measure(rig, service);
            }
            try (DelayProxy proxy = new DelayProxy(rig.store())) {
                return proxy.addTrips(measure(rig.behind(proxy), service), items());
            }
        }
    }

    private int items() {
        return instances == 1 ? calls : instances;
    }

    private Map<Quantity, Double> measure(Rig rig, WebServer service)
            throws IOException, SQLException, InterruptedException {
        String program = PROGRAM.formatted(calls);
        rig.drain(program);
        rig.store().fill(new Input("orders", instances, "i"));
        double whole;
        try (Child run = entrant == Entrant.DBOS
                ? rig.peer(
                        "dbos",
                        PostgresDatabase.jdbcUrl(rig.store()),
                        Integer.toString(instances),
                        service.url(),
                        Integer.toString(calls))
                : rig.klaim(program, List.of("--drain"))) {
            whole = run.await();
        }
        int all = instances * calls;
        rig.check(List.of(
                Expected.empty("orders"),
                Expected.of(
                        "done",
                        () -> IntStream.rangeClosed(1, instances).map(i -> i * calls),
                        n -> "[" + n + ",\"receipt" + n + "\"]")));
        List<WebServer.Request> requests = service.requests();
        Expected.of("the service", all, Integer::toString)
                .check(requests.stream().map(WebServer.Request::body).toList());
        int untimed = all / 3;
        Duration timed = Duration.between(
                requests.get(untimed - 1).arrival(), requests.get(all - 1).arrival());
        return new Timing(whole, timed.toNanos() / 1e9 * all / (all - untimed)).figures(items());
    }
}
