package io.klaimflow.system;

import static org.assertj.core.api.Assertions.assertThat;

import io.klaimflow.system.harness.Database;
import io.klaimflow.system.harness.SystemTest;
import io.klaimflow.system.harness.Workspace;
import io.klaimflow.testkit.WebServer;
import java.io.IOException;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** An instance goes on in the transaction that records its reply. */
@SystemTest
class CallsInARowTest {
    private final Workspace work;

    CallsInARowTest(Workspace work) {
        this.work = work;
    }

    @Test
    void repliesPassTheReadyQueueBy() throws Exception {
        Database store = work.store(Database.Kind.SQLITE);
        try (WebServer echo = echo()) {
            work.write("p.klaim", """
                    newloc(jobs : sql). newloc(done : sql). newloc(echo : service).
                    in(!n)@jobs. for(i = range(0, n)) { out(i)@echo. in(200, !reply)@echo. out(reply)@done }
                    """);
            work.klaim("run p.klaim --drain").succeeds();
            store.executeScript(
                    "CREATE TABLE queued (n); CREATE TRIGGER note AFTER INSERT ON klaim_ready BEGIN INSERT INTO queued VALUES (1); END");
            work.put("jobs", "20");

            work.klaim("run p.klaim --drain").succeeds();

            assertThat(work.get("done"))
                    .isEqualTo(
                            IntStream.range(0, 20).mapToObj(i -> "[" + i + "]").toList());
            assertThat(echo.requests()).hasSize(20);
            assertThat(store.number("SELECT count(*) FROM queued")).isLessThan(20);
        }
    }

    @ParameterizedTest
    @EnumSource
    void aRowThatIsRefusedAfterAReplyLosesNoReply(Database.Kind kind) throws Exception {
        Database store = work.store(kind);
        store.execute("CREATE TABLE receipts (n integer PRIMARY KEY CHECK (n % 10 <> 0))");
        try (WebServer echo = echo()) {
            work.write("p.klaim", """
                    newloc(jobs : sql). newloc(receipts : table(n)). newloc(echo : service).
                    in(!n)@jobs. out(n)@echo. in(200, !reply)@echo. out(reply)@receipts
                    """);
            work.put("jobs", IntStream.range(0, 100).mapToObj(String::valueOf));

            work.klaim("run p.klaim --drain").exits(3);

            assertThat(echo.requests()).hasSize(100);
            assertThat(store.number("SELECT count(*) FROM receipts")).isEqualTo(90);
            assertThat(work.status().get("dead").asInt()).isEqualTo(10);
        }
    }

    private WebServer echo() throws IOException {
        WebServer echo = new WebServer(request -> WebServer.Response.of(200, request.body()));
        work.write("klaim.toml", "[sites.echo]\nurl = '" + echo.url() + "'");
        return echo;
    }
}
