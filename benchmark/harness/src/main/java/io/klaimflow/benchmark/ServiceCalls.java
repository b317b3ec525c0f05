package io.klaimflow.benchmark;

import io.klaimflow.testkit.WebServer;
import java.io.IOException;
import java.nio.file.Files;
import java.sql.SQLException;
import java.time.Duration;
import java.util.List;
import java.util.Map;

/**
 * How fast the product calls a local HTTP service that takes its time.
 *
 * @param untimed the calls that come first, in the same run, while the JVM compiles its HTTP client
 */
record ServiceCalls(Kind kind, int untimed, int timed) implements Trial {
    private static final Duration SERVICE_TIME = Duration.ofMillis(50);
    private static final int CONCURRENCY = 64;

    /** Calls a second, if nothing but the service took any time. */
    static final double MOST = CONCURRENCY * 1000.0 / SERVICE_TIME.toMillis();

    private static final String PROGRAM = """
            newloc(orders : sql). newloc(paid : sql). newloc(billing : service).
            in(!id)@orders. out(id)@billing. in(200, !receipt)@billing. out(id, receipt)@paid
            """;

    @Override
    public String name() {
        return "service, " + Workloads.number(timed) + " calls"
                + (untimed == 0 ? " from a cold start" : " after " + Workloads.number(untimed));
    }

    @Override
    public Entrant entrant() {
        return Entrant.DIRECT;
    }

    @Override
    public Map<Quantity, Double> run(Lab lab) throws IOException, SQLException, InterruptedException {
        int calls = untimed + timed;
        try (Rig rig = lab.empty(kind, entrant());
                WebServer service = new WebServer(ServiceCalls::charge)) {
            Files.writeString(
                    rig.settings(),
                    "[sites.billing]\nurl = \"" + service.url() + "\"\nconcurrency = " + CONCURRENCY + "\n");
            rig.drain(PROGRAM);
            rig.store().fill(new Input("orders", calls, "i"));
            double whole;
            try (Child run = rig.klaim(PROGRAM, List.of("--drain"))) {
                whole = run.await();
            }
            rig.check(List.of(
                    Expected.empty("orders"), Expected.of("paid", calls, i -> "[" + i + ",\"receipt" + i + "\"]")));
            List<WebServer.Request> requests = service.requests();
            Expected.of("the service", calls, Integer::toString)
                    .check(requests.stream().map(WebServer.Request::body).toList());
            if (requests.stream().map(WebServer.Request::key).distinct().count() != calls) {
                throw new TrialFailure("calls shared a key");
            }
            Duration busy = Duration.between(
                            requests.get(untimed).arrival(),
                            requests.get(calls - 1).arrival())
                    .plus(SERVICE_TIME);
            return new Timing(whole, busy.toNanos() / 1e9).figures(timed);
        }
    }

    private static WebServer.Response charge(WebServer.Request request) throws InterruptedException {
        Thread.sleep(SERVICE_TIME.toMillis());
        return WebServer.Response.of(200, "\"receipt" + request.body() + "\"");
    }
}
