package io.klaimflow.system.console;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.fasterxml.jackson.databind.JsonNode;
import io.klaimflow.console.ConsoleSettings;
import io.klaimflow.console.WebConsole;
import io.klaimflow.console.view.OverviewCache;
import io.klaimflow.runtime.site.Settings;
import io.klaimflow.runtime.site.Sites;
import io.klaimflow.sql.SqlDriver;
import io.klaimflow.system.harness.Child;
import io.klaimflow.system.harness.Database.Kind;
import io.klaimflow.system.harness.Json;
import io.klaimflow.system.harness.SystemTest;
import io.klaimflow.system.harness.Workspace;
import io.klaimflow.testkit.WebServer;
import java.io.IOException;
import java.net.URI;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.List;
import java.util.concurrent.atomic.AtomicLong;
import java.util.regex.Pattern;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** The console's HTTP interface. */
@SystemTest
class ConsoleTest {
    private static final String TOKEN = "a-token-for-this-test";
    private static final String PROGRAM = "newloc(main : sql). newloc(s1 : sql).\nin(!x, !y)@main.\nout(x, 6 / y)@s1\n";

    private final Workspace work;
    private WebConsole console;

    ConsoleTest(Workspace work) {
        this.work = work;
        work.write("p.klaim", PROGRAM);
    }

    @AfterEach
    void close() {
        if (console != null) {
            console.close();
        }
    }

    private Served serve(Kind kind, String token) {
        Settings settings = new Settings(work.store(kind).url(), List.of());
        console = new WebConsole(
                new ConsoleSettings("127.0.0.1", 0, List.of(), token),
                () -> new Sites(new SqlDriver(), settings, getClass().getClassLoader()));
        return new Served(URI.create(console.url()).getPort(), token == null ? console.token() : "");
    }

    @ParameterizedTest
    @EnumSource(Kind.class)
    void itShowsWhatARunLeftInTheStores(Kind kind) throws IOException {
        Served served = serve(kind, null);
        work.write("main.csv", "name,n\na,1\nb,2\nc,0\n");
        work.klaim("put main main.csv").succeeds();
        work.put("main", "[12345678901234567891]");
        work.klaim("run p.klaim --drain --no-fuse --checkpoint tuple --fail-at 3:2")
                .exits(3);

        assertThat(served.get("/api/attempts?program=p")
                        .json()
                        .required("items")
                        .valueStream()
                        .map(item -> item.at("/attempt/outcome").asText() + " "
                                + item.at("/attempt/groups").findValuesAsText("outcome")))
                .containsExactlyInAnyOrder(
                        "done [done]", "failed [done, failed]", "skipped [skipped]", "done [skipped, done, dead]");
        assertThat(served.get("/metrics").body())
                .contains(
                        "klaim_dead_letters{program=\"p\"} 1.0",
                        "klaim_space_tuples{site=\"default\",space=\"s1\"} 2.0")
                .containsPattern("klaim_stage_replays_total\\{kind=\"trigger\",line=\"2\".*} 1.0")
                .containsPattern("klaim_stage_tuples_total\\{kind=\"trigger\",line=\"3\".*} 3.0");
        assertThat(served.get("/health").status()).isEqualTo(200);
        assertThat(served.get("/api/tuples?space=main")
                        .json()
                        .at("/items/0/fields/0")
                        .textValue())
                .isEqualTo("12345678901234567891");
        assertThat(served.get("/api/tuples?space=main").json().required("columns"))
                .hasToString("[{\"name\":\"name\",\"type\":\"string\"},{\"name\":\"n\",\"type\":\"number\"}]");
        assertThat(served.get("/api/tuples?space=s1&template=(_,3)")
                        .json()
                        .findValues("fields")
                        .toString())
                .isEqualTo("[[\"\\\"b\\\"\",\"3\"]]");
        String next = served.get("/api/tuples?space=s1&limit=1")
                .json()
                .required("next")
                .asText();
        JsonNode last = served.get("/api/tuples?space=s1&limit=1&after=" + next).json();
        assertThat(last.at("/items/0/fields/1").asText()).isEqualTo("3");
        assertThat(last.required("next").isNull()).isTrue();

        JsonNode letter = served.get("/api/dead?program=p").json().at("/items/0");
        assertThat(letter.required("line").asInt()).isEqualTo(3);
        assertThat(served.ask("POST /api/dead/drop?id=" + letter.required("id").asText(), "")
                        .json()
                        .required("done")
                        .asInt())
                .isEqualTo(1);
        assertThat(served.ask("POST /api/pause?program=p", "").status()).isEqualTo(200);
        assertThat(served.get("/api/overview").json().at("/programs/0/state").asText())
                .isEqualTo("PAUSED");
    }

    @Test
    void waitingInstancesArePagedAndCancelled() throws IOException {
        Served served = serve(Kind.SQLITE, null);
        work.write("p.klaim", "newloc(main : sql). newloc(s1 : sql).\nin(!x)@main. in(x)@s1");
        work.put("main", "1", "2", "3");
        work.klaim("run p.klaim --drain").succeeds();

        JsonNode first = served.get("/api/waiting?limit=2").json();
        JsonNode second = served.get(
                        "/api/waiting?after=" + first.required("next").asText())
                .json();

        assertThat(first.findValuesAsText("template")).containsExactly("(1)", "(2)");
        assertThat(second.findValuesAsText("template")).containsExactly("(3)");
        assertThat(served.ask("POST /api/waiting/cancel?all=true&program=p&line=2", "")
                        .json()
                        .required("done")
                        .asInt())
                .isEqualTo(3);
        assertThat(work.status().required("dead").asInt()).isEqualTo(3);
    }

    @Test
    void callsAreTimed() throws IOException {
        Served served = serve(Kind.SQLITE, null);
        try (WebServer server = new WebServer(request -> WebServer.Response.of(200, "0"))) {
            work.write("p.klaim", "newloc(main : sql). newloc(api : service). in(!x)@main. out(x)@api");
            work.put("main", "1", "2");
            work.klaim("run p.klaim --drain --site api=" + server.url()).succeeds();
        }

        assertThat(served.get("/metrics").body())
                .contains("klaim_service_call_seconds_bucket{program=\"p\",service=\"api\",le=\"+Inf\"} 2");
    }

    @Test
    void workThatDoesNotMoveIsAStallAndItsTuplesAge() {
        Settings settings = new Settings(work.store(Kind.SQLITE).url(), List.of());
        work.klaim("run p.klaim --drain").succeeds();
        work.put("main", "[1, 1]");
        AtomicLong clock = new AtomicLong();
        OverviewCache lookout = new OverviewCache(clock::get);
        try (Sites sites = new Sites(new SqlDriver(), settings, getClass().getClassLoader())) {
            assertThat(lookout.overview(sites).programs().get(0).hasWork()).isTrue();
            clock.set(61_000);
            assertThat(lookout.overview(sites).programs().get(0).stillMillis()).isEqualTo(61_000);
            assertThat(lookout.overview(sites).spaces().get(0).oldestMillis()).isEqualTo(61_000);

            work.klaim("run p.klaim --drain").succeeds();
            work.put("main", "[\"the same id, in another tuple\"]");
            clock.set(62_000);
            assertThat(lookout.overview(sites).programs().get(0).hasWork()).isFalse();
            assertThat(lookout.overview(sites).spaces().get(0).oldestMillis()).isZero();
        }
    }

    @Test
    void otherSitesPagesAreRefused() throws IOException {
        Served served = serve(Kind.SQLITE, null);
        work.put("main", "1");

        for (String header : List.of(
                "Host: other.example",
                "Host: 127.0.0.1.other.example",
                "Host: localhost@other.example",
                "Origin: http://other.example",
                "Origin: null",
                "Origin: http://127.0.0.1:1")) {
            assertThat(served.ask("GET /api/overview", "", header).status())
                    .as(header)
                    .isEqualTo(403);
            assertThat(served.ask("POST /api/tuples?space=main", "[2]", header).status())
                    .as(header)
                    .isEqualTo(403);
        }
        assertThat(served.ask("POST /api/tuples?space=main", "[\"<b>\"]", "Origin: http://127.0.0.1:" + served.port())
                        .status())
                .isEqualTo(200);
        assertThat(work.get("main")).containsExactly("[1]", "[\"<b>\"]");
        assertThat(served.get("/api/tuples?space=main").head())
                .contains("application/json", "nosniff", "default-src 'none'");
    }

    @Test
    void aTokenGuardsAllData() throws IOException {
        Served served = serve(Kind.SQLITE, TOKEN);

        for (String request : List.of("GET /api/overview", "GET /metrics", "POST /api/dead/drop?all=true")) {
            assertThat(served.ask(request, "").status()).as(request).isEqualTo(401);
            assertThat(served.ask(request, "", "Authorization: Bearer " + TOKEN + "x")
                            .status())
                    .as(request)
                    .isEqualTo(401);
        }
        assertThat(served.ask("GET /api/overview", "", "Authorization: Bearer " + TOKEN)
                        .status())
                .isEqualTo(200);
        assertThat(served.get("/").status()).isEqualTo(200);
        assertThat(served.get("/health").body()).isEqualTo("{\"status\":\"down\"}");
    }

    @Test
    void withoutATokenOfTheUsersItMakesOneThatNoLogHas() throws Exception {
        work.put("main", "1");
        Child child = work.spawn("console --port 0");
        Served served = Served.by(child);
        Path file = Path.of(child.err().strip().replaceAll(".* is in ", ""));

        assertThat(child.err()).doesNotContain(served.token());
        assertThat(PosixFilePermissions.toString(Files.getPosixFilePermissions(file)))
                .isEqualTo("rw-------");
        assertThat(served.get("/api/overview").status()).isEqualTo(200);
        assertThat(served.withoutToken().get("/api/overview").status()).isEqualTo(401);
        assertThat(served.withoutToken().ask("POST /api/tuples?space=main", "2").status())
                .isEqualTo(401);
        assertThat(served.withoutToken().get("/metrics").status()).isEqualTo(200);
        assertThat(served.withoutToken().get("/health").body()).contains("problems");
        child.terminate();
        assertThat(file).doesNotExist();
    }

    @Test
    void healthAndMetricsTellWhatNeedsAPerson() throws Exception {
        Served served = serve(Kind.SQLITE, null);
        try (WebServer api = new WebServer(request -> WebServer.Response.of(503, ""))) {
            work.write("p.klaim", "newloc(main : sql). newloc(api : service). in(!k, !x)@main by(k). out(1 / x)@api");
            work.put("main", "[\"a\", 0]", "[\"a\", 1]", "[\"b\", 1]", "[\"stray\"]");
            Child run = work.spawn("run p.klaim --site api=" + api.url());
            run.runsUntil(
                    "the service counts as down",
                    () -> served.get("/health").body().contains("which is down"));

            assertThat(served.get("/health").status()).isEqualTo(200);
            assertThat(served.get("/health").json().required("warnings").toString())
                    .contains("503", "1 key blocked", "1 unmatched tuple");
            String metrics = served.get("/metrics").body();
            assertThat(metrics)
                    .contains(
                            "klaim_service_down{program=\"p\",service=\"api\"} 1.0",
                            "klaim_blocked_keys{program=\"p\"} 1.0",
                            "klaim_stopped{program=\"p\"} 0.0");
            assertThat(Pattern.compile("klaim_\\w+")
                            .matcher(Files.readString(Path.of("../../docs/alerts.yml")))
                            .results())
                    .isNotEmpty()
                    .allSatisfy(name -> assertThat(metrics).contains(name.group() + "{"));
            run.terminate().exits(3);
        }
        work.put("main", "[\"c\", 1]");
        served.ask("POST /api/resume?program=p", "");

        assertThat(served.get("/health").status()).isEqualTo(503);
        assertThat(served.get("/health").body()).contains("p is stopped, and has work");
    }

    @Test
    void anAddressThatOthersCanReachIsRefusedWithoutAToken() {
        for (ConsoleSettings access : List.of(
                new ConsoleSettings("0.0.0.0", 0, List.of(), null),
                new ConsoleSettings("127.0.0.1", 0, List.of("proxy.example"), null))) {
            assertThatThrownBy(() -> console = new WebConsole(access, () -> null))
                    .hasMessageContaining("needs a token");
        }
    }

    @Test
    void aBadRequestGetsItsCause() throws IOException {
        Served served = serve(Kind.SQLITE, null);
        work.put("main", "1");

        for (String row : List.of(
                "GET /api/tuples|400|space is missing",
                "GET /api/tuples?space=main%22%3B--|400|there is no space",
                "GET /api/tuples?space=main&site=x|400|there is no site",
                "GET /api/tuples?space=main&template=(!x,|400|template:1:5",
                "GET /api/tuples?space=main&limit=0|400|limit needs a whole number",
                "GET /api/attempts?program=%00|400|NUL",
                "GET /api/dead?after=x|400|is not an id",
                "POST /api/tuples?space=main|400|JSON array",
                "POST /api/dead/drop|400|either id or all",
                "POST /api/pause?program=q|400|no program called",
                "GET /api/pause?program=p|405|does not take GET",
                "GET /../Routes.class|404|no such page")) {
            String[] parts = row.split("\\|", -1);
            Served.Answer answer = served.ask(parts[0], "");
            assertThat(answer.status()).as(row).isEqualTo(Integer.parseInt(parts[1]));
            assertThat(answer.json().required("error").asText()).contains(parts[2]);
        }
    }

    @Test
    void everyMessageCanBeJson() {
        work.put("main", "[\"a\\n\\u001b\", 1]");

        List<JsonNode> log = work.klaim("run p.klaim --drain --trace --log-format json")
                .succeeds()
                .err()
                .lines()
                .map(Json::parse)
                .toList();

        assertThat(log).extracting(line -> line.required("level").asText()).containsExactly("trace", "info");
        assertThat(log.get(0).at("/tuples/0/bindings/x").asText()).isEqualTo("a\n\u001b");
        assertThat(Json.parse(work.klaim("pause q --log-format json").exits(2).err())
                        .required("level")
                        .asText())
                .isEqualTo("error");
    }
}
