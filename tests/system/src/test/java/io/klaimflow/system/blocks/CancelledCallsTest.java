package io.klaimflow.system.blocks;

import static org.assertj.core.api.Assertions.assertThat;

import io.klaimflow.system.harness.Child;
import io.klaimflow.system.harness.Database;
import io.klaimflow.system.harness.Database.Kind;
import io.klaimflow.system.harness.Slow;
import io.klaimflow.system.harness.SystemTest;
import io.klaimflow.system.harness.Workspace;
import io.klaimflow.testkit.WebServer;
import io.klaimflow.testkit.WebServer.Response;
import java.io.IOException;
import java.util.List;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** What a cancellation does to a call of a service, and what a catch learns of one. */
@SystemTest
class CancelledCallsTest {
    private static final String GUARDED = """
            in(!id)@jobs.
            try { out(id)@api. out(id, "replied")@log. sleep(1d) } until in(id)@stop
            catch(e) { out(id, e.kind, e.status, e.body, e.in_doubt)@log }""";

    private final Workspace work;
    private final WebServer server = new WebServer(request -> Response.of(200, "{}"));

    CancelledCallsTest(Workspace work) {
        this.work = work;
    }

    @AfterEach
    void close() throws IOException {
        server.close();
    }

    private void install(String... settings) {
        work.write(
                "p.klaim",
                "newloc(jobs : sql). newloc(stop : sql). newloc(log : sql). newloc(api : service).\n" + GUARDED);
        work.write("klaim.toml", "[sites.api]\nurl = '" + server.url() + "'\n" + String.join("\n", settings));
    }

    @ParameterizedTest
    @EnumSource(Kind.class)
    void aCallIsNotSentIfItsCancellationIsThereInAnotherDatabase(Kind kind) {
        work.site("stop", kind);
        install();
        work.put("stop", "1");
        work.put("jobs", "1");

        work.klaim("run p.klaim --drain").succeeds();

        assertThat(server.requests()).isEmpty();
        assertThat(work.get("log")).containsExactly("[1,\"cancelled\",null,null,null]");
        work.assertNoWorkIsStored();
    }

    @ParameterizedTest
    @EnumSource(Kind.class)
    @Slow
    void anAttemptInFlightIsAwaitedAndNoOtherFollows(Kind kind) throws Exception {
        Database store = work.store(kind);
        install("concurrency = 2", "backoff = '1h'");
        CountDownLatch answer = new CountDownLatch(1);
        server.answerWith(request -> {
            answer.await();
            return request.body().equals("1") ? Response.of(200, "{}") : Response.HANG_UP;
        });
        work.put("jobs", "1", "2", "3");
        Child run = work.spawn("run p.klaim --drain");
        run.runsUntil("two calls are in flight", () -> server.requests().size() == 2);

        store.execute("INSERT INTO space_stop (tuple) VALUES ('[1]'), ('[2]'), ('[3]')");
        run.runsUntil("the call that waits for room is cancelled", () -> store.count("log") == 1);
        assertThat(store.count("stop")).isEqualTo(2);
        answer.countDown();
        run.result().succeeds();

        assertThat(server.requests()).hasSize(2);
        assertThat(work.get("log"))
                .containsExactlyInAnyOrder(
                        "[3,\"cancelled\",null,null,null]",
                        "[1,\"replied\"]",
                        "[1,\"cancelled\",null,null,null]",
                        "[2,\"cancelled\",null,null,true]");
        work.assertNoWorkIsStored();
    }

    @Test
    @Slow
    void callsThatWereCancelledWhileTheProgramWasStoppedAreNotSent() throws Exception {
        install("concurrency = 1");
        CountDownLatch never = new CountDownLatch(1);
        server.answerWith(request -> {
            never.await();
            return Response.HANG_UP;
        });
        List<String> ids = IntStream.range(0, 100).mapToObj(Integer::toString).toList();
        work.put("jobs", ids.stream());
        Child run = work.spawn("run p.klaim");
        run.runsUntil("the first call is in flight", () -> server.requests().size() == 1);
        run.kill();
        work.defaultFile().endLeases();
        work.put("stop", ids.stream());
        server.answerWith(request -> Response.of(200, "{}"));
        install();

        work.klaim("run p.klaim --drain").succeeds();

        assertThat(server.requests()).hasSize(1);
        assertThat(work.get("log")).hasSize(100).contains("[0,\"cancelled\",null,null,true]");
    }

    @Test
    void aFailedCallTellsItsLastReplyAndWhetherOneWasLost() {
        install("attempts = 2", "backoff = '1ms'");
        AtomicBoolean hasHungUp = new AtomicBoolean();
        server.answerWith(request -> request.body().equals("1") && !hasHungUp.getAndSet(true)
                ? Response.HANG_UP
                : Response.of(request.body().equals("3") ? 402 : 503, "\"no\""));
        work.put("jobs", "1", "2", "3");

        work.klaim("run p.klaim --drain").succeeds();

        assertThat(work.get("log"))
                .containsExactlyInAnyOrder(
                        "[1,\"error\",503,\"no\",true]",
                        "[2,\"error\",503,\"no\",null]",
                        "[3,\"error\",402,\"no\",null]");
    }
}
