package io.klaimflow.benchmark;

import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.concurrent.CompletableFuture;
import java.util.function.IntFunction;

/** How long {@code klaim find} and the console's search take, among this many orders that wait and as many that have ended. */
record Finding(Kind kind, int orders) implements Trial {
    private static final int COMMANDS = 5;
    private static final int SEARCHES = 200;
    private static final String TOKEN = "the-benchmarks-own-token";

    @Override
    public String name() {
        return "find among " + Workloads.number(orders) + " waiting and as many ended";
    }

    @Override
    public Entrant entrant() {
        return Entrant.DIRECT;
    }

    @Override
    public Map<Quantity, Double> run(Lab lab) throws IOException, SQLException, InterruptedException {
        Workload unpaid = Workloads.unpaid(2 * orders);
        try (Rig rig = lab.filled(kind, unpaid)) {
            rig.drain(unpaid.program());
            rig.store().fill(Workloads.payments(orders, "2 * i"));
            rig.drain(unpaid.program());
            rig.store().checkpoint();
            Random random = new Random(1);
            List<Double> seconds = new ArrayList<>();
            for (int i = 0; i < COMMANDS; i++) {
                try (Child find =
                        rig.command(List.of("find", Integer.toString(1 + random.nextInt(2 * orders))), Map.of())) {
                    seconds.add(find.await());
                }
            }
            return Map.of(Quantity.WHOLE, Results.median(seconds), Quantity.P50, searchMillis(rig, random));
        }
    }

    private double searchMillis(Rig rig, Random random) throws IOException, SQLException, InterruptedException {
        int port;
        try (ServerSocket free = new ServerSocket(0, 1, InetAddress.getLoopbackAddress())) {
            port = free.getLocalPort();
        }
        try (Child console = rig.command(
                List.of("console", "--port", Integer.toString(port)), Map.of("KLAIM_CONSOLE_TOKEN", TOKEN))) {
            HttpClient client =
                    HttpClient.newBuilder().version(HttpClient.Version.HTTP_1_1).build();
            IntFunction<CompletableFuture<String>> search = order -> client.sendAsync(
                            HttpRequest.newBuilder(URI.create("http://127.0.0.1:" + port + "/api/find?value=" + order))
                                    .header("Authorization", "Bearer " + TOKEN)
                                    .build(),
                            HttpResponse.BodyHandlers.ofString())
                    .thenApply(HttpResponse::body);
            console.runUntil(() ->
                    search.apply(1).handle((body, refused) -> refused == null).join());
            List<Double> millis = new ArrayList<>();
            for (int i = 0; i < SEARCHES; i++) {
                int order = 1 + random.nextInt(2 * orders);
                Stopwatch stopwatch = new Stopwatch();
                String body = search.apply(order).join();
                millis.add(1000 * stopwatch.seconds());
                if (!body.contains(order % 2 == 0 ? "\"ended\"" : "\"waiting\"")) {
                    throw new TrialFailure("the search for " + order + " gave " + body);
                }
            }
            return Results.median(millis);
        }
    }
}
