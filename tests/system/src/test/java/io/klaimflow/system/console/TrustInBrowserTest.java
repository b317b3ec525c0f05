package io.klaimflow.system.console;

import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import io.klaimflow.system.harness.Child;
import io.klaimflow.system.harness.Database;
import io.klaimflow.system.harness.SystemTest;
import io.klaimflow.system.harness.Workspace;
import io.klaimflow.testkit.WebServer;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedClass;
import org.junit.jupiter.params.provider.EnumSource;

/** The page tells the truth, and acts on exactly what it has shown. Each test has two stores on PostgreSQL, or one on SQLite. */
@Tag("browser")
@SystemTest
@ParameterizedClass
@EnumSource(Database.Kind.class)
class TrustInBrowserTest {
    private static final String ENTER = "\uE007";
    private static final String YES = "dialog[open] [value=yes]";
    private static final String DRAIN = "run shop.klaim --drain ";
    private static final String SHOP = """
            newloc(orders : sql). newloc(payments : sql). newloc(outcomes : sql).
            in(!id, !divisor)@orders. let(share = 6 / divisor).
            if in(id, !amount)@payments within 3d
            then out(id, "shipped", 1 / amount)@outcomes
            else out(id, "cancelled")@outcomes
            """;

    private final Database.Kind kind;
    private Workspace work;
    private Database store;
    private Database far;
    private Browser browser;
    private Child console;
    private Served served;

    TrustInBrowserTest(Database.Kind kind) {
        this.kind = kind;
    }

    @BeforeEach
    void start(Workspace workspace) throws Exception {
        work = workspace;
        store = work.store(kind);
        far = kind == Database.Kind.SQLITE ? store : work.site("outcomes", work.site("payments", kind));
        work.write("shop.klaim", SHOP);
        console = work.spawn("console --port 0");
        browser = new Browser(work.folder().resolve("profile"));
        work.klaim(DRAIN).succeeds();
        served = Served.by(console);
        browser.open(served.url() + "#token=" + served.token());
        browser.await(".state");
    }

    @AfterEach
    void stop() {
        browser.close();
    }

    private void open(String view) throws IOException {
        browser.open(served.url() + "#/" + view);
    }

    private void orders(int from, int to, String divisor) {
        work.put("orders", IntStream.rangeClosed(from, to).mapToObj(id -> "[" + id + ", " + divisor + "]"));
        assertThat(work.klaim(DRAIN).status()).isIn(0, 3);
    }

    private int count(String what) {
        return work.status().required(what).asInt();
    }

    @Test
    void theStateIsTheHeartbeatsAndTheChosenProgramStays() throws Exception {
        browser.awaitText(".controls .state", "Stopped");
        work.put("orders", "[1, 1]");
        browser.awaitText(".banner", "shop is stopped, and has work");

        try (WebServer billing = new WebServer(request -> WebServer.Response.of(503, ""))) {
            work.write("a.klaim", "newloc(bills : sql). newloc(billing : service). in(!id)@bills. out(id)@billing");
            work.spawn("run a.klaim --site billing=" + billing.url());
            browser.await("select.program");
            assertThat(browser.each("select.program", "it.value")).containsExactly("shop");
            browser.doubleClick(".pause");
            browser.awaitText(".controls .state", "Paused");
            assertThat(work.status().required("paused")).hasToString("[\"shop\"]");

            open("calls?program=a");
            browser.awaitText(".controls .state", "Running");
            work.put("bills", "7");
            browser.awaitText(".controls .state", "Stuck");
            browser.awaitText(".banner", "billing is down");
            browser.awaitText(".row .cause", "503");
        }
        open("flow?program=shpo");
        browser.awaitText("main", "There is no program called shpo");
        assertThat(browser.texts(".pause")).isEmpty();
    }

    @Test
    void attemptsAndTheTimelineTellWhatHappened() throws Exception {
        work.put("orders", "[4711, 1]", "[2, 0]");
        work.klaim(DRAIN + "--advance 4d").exits(3);

        browser.awaitText(".turn:has(.tuple.dead)", "division by zero");
        assertThat(browser.awaitText(".attempts", "\"cancelled\"").get(0)).doesNotContain("shipped");

        browser.type("[name=value]", "4711" + ENTER);
        browser.click(".result");
        browser.awaitText(".listing .lit", "else out(id, \"cancelled\")");
        assertThat(browser.texts(".event b")).containsExactly("started", "waiting", "timer", "put");
    }

    @Test
    void anActionOnOneRowReachesThatRowAlone() throws Exception {
        orders(1, 3, "0");
        orders(11, 13, "1");
        open("dead?program=shop");
        browser.doubleClick(".row .retry");
        assertThat(browser.awaitText("dialog[open] .binding", "id=")).contains("id=1");
        browser.doubleClick(YES);
        browser.awaitText("#toast", "Queued 1 dead letter");
        assertThat(count("dead")).isEqualTo(2);
        assertThat(browser.texts("dialog[open]")).isEmpty();

        work.klaim(DRAIN).exits(3);
        browser.awaitText(".group:first-child", "retried, and failed again");

        open("waiting?program=shop");
        browser.awaitText(".row", "id=11");
        browser.hover(".row .cancel");
        work.put("payments", "[11, 1]");
        work.klaim(DRAIN).succeeds();
        browser.awaitText(".notice", "stand still");
        browser.click(".row .cancel");
        assertThat(browser.awaitText("dialog[open] .binding", "id=")).contains("id=11");
        browser.click(YES);
        browser.awaitText("#toast", "no such instance is waiting");
        assertThat(count("waiting")).isEqualTo(2);
    }

    @Test
    void anActionOnManyReachesThoseThatWereCounted() throws Exception {
        orders(1, 3, "1");
        work.write("shop.klaim", SHOP.replace("3d", "4d"));
        orders(4, 4, "1");
        open("waiting?program=shop");
        browser.click(".group:not(:has(.tag)) .cancel");
        browser.awaitText("dialog[open] h2", "Cancel 1 waiting instance?");
        browser.click(YES);
        browser.awaitText("#toast", "Cancelled 1");
        assertThat(count("waiting")).isEqualTo(3);

        open("dead?program=shop");
        browser.awaitText(".group", "cancelled while waiting");
        browser.click(".groups header .drop");
        browser.awaitText("dialog[open] h2", "Drop 1 dead letter?");
        orders(5, 6, "0");
        browser.click(YES);
        browser.awaitText("#toast", "Dropped 1");
        assertThat(count("dead")).isEqualTo(2);

        browser.click(".groups header .drop");
        browser.await(YES);
        browser.back();
        browser.awaitText("main h2", "Waiting instances");
        assertThat(browser.texts("dialog[open]")).isEmpty();
        assertThat(count("dead")).isEqualTo(2);
    }

    @Test
    void aSuspendedServerIsNoticedAndNoActionIsLost() throws Exception {
        orders(1, 2, "0");
        open("spaces?space=orders");
        browser.awaitText("main", "This space is empty");
        open("dead?program=shop");
        browser.await(".row + .row");
        console.freeze();
        browser.click(".row .retry");
        browser.click(YES);
        browser.click(".row + .row .drop");
        browser.click(YES);

        browser.awaitText(".banner", "What is shown is as of");
        assertThat(browser.texts(".controls .state")).containsExactly("Unknown");
        open("spaces?space=outcomes");
        browser.awaitText("main h2", "outcomes");
        assertThat(browser.texts("main .empty")).isEmpty();

        console.thaw();
        browser.awaitText("#toast", "Dropped 1");
        browser.awaitText("#toast", "Queued 1");
        console.kill();
        browser.awaitText(".banner", "does not answer");
    }

    @Test
    void aTupleGoesToTheChosenSiteAndASearchGoesBack() throws Exception {
        work.klaimAlone("put payments --tuple 1 --store", store.url()).succeeds();
        open("spaces?space=payments&site=default");
        browser.type("[name=tuple]", "(2)" + ENTER);
        browser.awaitText(".problem", "That is no tuple");
        browser.type("[name=tuple]", "\uE003".repeat(3) + "\"" + "long ".repeat(100) + "end\"" + ENTER);
        browser.awaitText("#toast", "payments at default");
        assertThat(store.count("payments")).isEqualTo(2);

        browser.click("td .link");
        browser.awaitText("dialog[open]", "long end");
        browser.click("dialog[open] button");

        browser.type("[name=template]", "(9)" + ENTER);
        browser.awaitText("main", "Nothing matches");
        browser.back();
        browser.await("tbody tr + tr");
        assertThat(browser.each("[name=template]", "it.value")).containsExactly("");
    }

    @Test
    void aStoreThatIsDownLeavesTheOthersRows() throws Exception {
        assumeTrue(kind == Database.Kind.POSTGRES);
        orders(1, 1, "0");
        String name = far.name().substring(1);
        store.execute("ALTER DATABASE " + name + " ALLOW_CONNECTIONS false");
        store.execute("SELECT pg_terminate_backend(pid) FROM pg_stat_activity WHERE datname = '" + name + "'");

        browser.awaitText(".banner", "left out of every list");
        open("dead?program=shop");
        browser.awaitText(".row", "division by zero");
        open("waiting?program=shop");
        browser.awaitText("main", "None in the stores that answer");
    }

    @Test
    void manyAreGroupedAndOneIsFoundByItsValue() throws Exception {
        work.put(
                "orders",
                IntStream.range(0, 5000)
                        .mapToObj(id -> "[" + (10_000 + id) + ", "
                                + (id % 5 == 0 ? "\"text " + id + "\"" : id % 5 == 1 ? "null" : "0") + "]"));
        orders(1001, 1500, "1");

        open("dead?program=shop");
        assertThat(browser.awaitText(".group .size", "3,000")).containsExactly("3,000", "1,000", "1,000");
        browser.click(".group .drop");
        browser.click(YES);
        browser.awaitText("#toast", "Dropped 3,000");
        assertThat(count("dead")).isEqualTo(2000);

        browser.type("[name=value]", "1377" + ENTER);
        browser.click(".result");
        assertThat(browser.awaitText(".now .row", "id=1377").get(0))
                .containsPattern("deadline \\d+ \\w+ \\d{4}, \\d\\d:\\d\\d:\\d\\d .*\\(in 2d 23h\\)");
    }

    @Test
    void theDiagramCanBeReadOnAPhoneAndAWrongTokenIsAnError() throws Exception {
        String longName = "customers_who_have_asked_for_an_offer_this_week";
        work.write(
                "agent.klaim",
                Files.readString(Path.of("../../examples/mobile-agent/mobile-agent.klaim"))
                        .replace("wishes", longName));
        work.klaim("run agent.klaim --drain").succeeds();
        browser.setWidth(390);
        open("flow?program=agent");

        assertThat(browser.awaitText(".node.move > .box", "moves to").get(0)).contains("north", "south", "east");
        assertThat(browser.texts(".choice > .branches > .branch > h4"))
                .containsExactly("found", "not found", "then", "else");
        assertThat(browser.texts(".locality b")).contains(longName);
        assertThat(browser.each(".diagram, .locality, html", "it.scrollWidth <= it.clientWidth"))
                .containsOnly("true");
        assertThat(browser.each(".box code", "it.offsetWidth >= Math.min(150, 7 * it.textContent.length)"))
                .containsOnly("true");

        browser.open(served.url() + "#token=wrong");
        browser.awaitText("[role=alert]", "That token is wrong");
        assertThat(browser.texts(".program, .node")).isEmpty();
    }
}
