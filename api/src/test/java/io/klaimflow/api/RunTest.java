package io.klaimflow.api;

import static io.klaimflow.api.Formal.ANY;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;
import static org.assertj.core.api.Assertions.assertThatIllegalStateException;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.Executors;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

@Timeout(300)
class RunTest {
    private static final Template ONE = Template.of(ANY);
    private static final String SPACES = "newloc(a : sql). newloc(b : sql).\n";
    private static final Program INVERT = Program.compile("p", SPACES + "in(!n)@a. out(8 / n)@b");
    private static final Program CALL =
            Program.compile("p", SPACES + "newloc(s : service). in(!n)@a. out(n)@s. in(!r)@s. out(r)@b");

    @TempDir
    Path folder;

    private String file() {
        return folder.resolve("klaim.db").toString();
    }

    @Test
    void anEarlierTextNeedsRollbackAndARenamedOneNew() throws Exception {
        try (Klaimflow klaim = Klaimflow.open(file())) {
            String once = SPACES + "out(1)@b";
            try (Run first = klaim.start(Program.compile("p", once))) {
                first.drain();
            }
            try (Run later = klaim.start(Program.compile("p", once + " | in(_)@a. Nil"))) {
                later.drain();

                assertThatThrownBy(() -> klaim.start(Program.compile("p", once)).drain())
                        .hasMessageContaining("a later text of p");
                assertThatThrownBy(() -> klaim.start(Program.compile("q", once)).drain())
                        .hasMessageContaining("under the name p");

                klaim.start(Program.compile("q", once), RunOptions.defaults().withNew(true))
                        .drain();
                assertThat(klaim.space("b").readAll(ONE, 9)).hasSize(2);
            }
            Program latest = Program.compile("p", once + " | in(_)@a. Nil");
            try (Run back = klaim.start(
                    Program.compile("p", once), RunOptions.defaults().withRollback(true))) {
                back.drain();
                assertThatThrownBy(() -> klaim.start(latest).drain()).hasMessageContaining("a later text of p");
            }
        }
    }

    @ParameterizedTest
    @EnumSource
    void aRunGoesOnAfterADrainAndTheNextOneAfterIt(Database.Kind kind) throws Exception {
        Database site = kind.create(folder);
        try (Klaimflow klaim = Klaimflow.builder(kind.create(folder).url())
                .site("b", site.source())
                .open()) {
            Space a = klaim.space("a");
            Run run = klaim.start(INVERT);
            for (int n : new int[] {1, 0, 2}) {
                a.out(Tuple.of(n));
                assertThat(run.drain()).isTrue();
            }
            assertThat(site.value("SELECT count(*) FROM space_b")).isEqualTo("2");
            run.close();
            a.out(Tuple.of(4));
            assertThat(run.drain()).isFalse();
            assertThat(a.readp(ONE)).isPresent();

            Run next = klaim.start(INVERT, RunOptions.defaults().withLanes(2).withBatch(1));
            next.drain();

            assertThat(klaim.space("b").readAll(ONE, 9)).containsExactly(Tuple.of(8), Tuple.of(4), Tuple.of(2));
            assertThat(next.deadLetters()).isOne();
        }
        assertThat(Thread.getAllStackTraces().keySet())
                .noneMatch(thread -> thread.getName().startsWith("klaim-p"));
    }

    @ParameterizedTest
    @EnumSource
    void aLambdaIsCalledWithOneKeyUntilItsAttemptsRunOut(Database.Kind kind) throws Exception {
        List<String> keys = Collections.synchronizedList(new ArrayList<>());
        try (Klaimflow klaim = Klaimflow.builder(kind.create(folder).url())
                        .service("s", (request, key) -> {
                            if (request.number(0).signum() == 0) {
                                keys.add(key);
                                throw new Service.Retry("busy");
                            }
                            return Tuple.of(request.number(0).negate());
                        })
                        .setting("s", "attempts", 3)
                        .setting("s", "backoff", Duration.ofMillis(1))
                        .open();
                Run run = klaim.start(CALL)) {
            klaim.space("a").outAll(List.of(Tuple.of(0), Tuple.of(5)));
            run.drain();

            assertThat(klaim.space("b").readAll(ONE, 9)).containsExactly(Tuple.of(-5));
            assertThat(keys).hasSize(3).containsOnly(keys.get(0)).doesNotContainNull();
            assertThat(run.deadLetters()).isOne();
        }
    }

    @Test
    void closingWaitsForTheCallInFlightWhichMayStillUseSpaces() throws Exception {
        CountDownLatch called = new CountDownLatch(1);
        CompletableFuture<Space> released = new CompletableFuture<>();
        Klaimflow klaim = Klaimflow.builder(file())
                .service("s", (request, key) -> {
                    called.countDown();
                    released.get().out(Tuple.of("called"));
                    return request;
                })
                .open();
        Space log = klaim.space("log");
        Run run = klaim.start(CALL);
        klaim.space("a").out(Tuple.of(1));
        called.await();
        Waiter<Boolean> drain = Waiter.in(run::drain);
        Waiter<Object> close = Waiter.in(Executors.callable(klaim::close));

        released.complete(log);
        close.result().get();

        drain.result().get();
        assertThatIllegalStateException().isThrownBy(() -> klaim.start(CALL));
        try (Klaimflow again = Klaimflow.builder(file())
                .service("s", (request, key) -> Tuple.of("repeated"))
                .open()) {
            again.start(CALL).drain();
            assertThat(again.space("log").readAll(ONE, 9)).hasSize(1);
            assertThat(again.space("b").readAll(ONE, 9)).containsExactly(Tuple.of(1));
        }
    }

    @Test
    void aDrainPassesOverADistantTimerWhichAnAdvanceBringsDue() throws Exception {
        Program program = Program.compile(
                "p", SPACES + "in(!n)@a. if in(n, n)@b within 3d then out(\"came\")@b else out(\"late\")@b");
        try (Klaimflow klaim = Klaimflow.open(file())) {
            klaim.space("a").out(Tuple.of(1));
            try (Run run = klaim.start(program)) {
                run.drain();
            }
            assertThat(klaim.space("b").readp(ONE)).isEmpty();

            klaim.start(program, RunOptions.defaults().withAdvance(Duration.ofDays(4)))
                    .drain();

            assertThat(klaim.space("b").readp(ONE)).contains(Tuple.of("late"));
        }
    }

    @Test
    void aFailureIsThrownToWhoeverWaitsOrElseByClose() throws Exception {
        Database database = Database.Kind.SQLITE.create(folder);
        try (Klaimflow klaim = Klaimflow.open(database.url())) {
            Run awaited = klaim.start(INVERT);
            Run unwatched = klaim.start(Program.compile("other", SPACES + "in(!n, _)@a. out(n)@b"));
            database.execute("DROP TABLE space_a");

            assertThatThrownBy(awaited::await)
                    .isExactlyInstanceOf(KlaimException.class)
                    .hasMessageContaining("space_a");
            assertThatThrownBy(awaited::drain).isExactlyInstanceOf(KlaimException.class);
            awaited.close();
            while (Thread.getAllStackTraces().keySet().stream()
                    .anyMatch(thread -> thread.getName().equals("klaim-other"))) {
                Thread.sleep(10);
            }
            assertThatThrownBy(unwatched::close).hasMessageContaining("space_a");
        }
    }

    @Test
    void anInterruptEndsADrainButNotTheRun() throws Exception {
        Program program = Program.compile("p", SPACES + "if in(1)@a within 1h then out(1)@b else out(2)@b");
        try (Klaimflow klaim = Klaimflow.open(file())) {
            Run run = klaim.start(program, RunOptions.defaults().withLinger(Duration.ofDays(1)));
            Waiter<Boolean> drain = Waiter.in(run::drain);

            drain.thread().interrupt();

            assertThatThrownBy(drain.result()::get).hasCauseInstanceOf(InterruptedException.class);
            klaim.space("a").out(Tuple.of(1));
            assertThat(klaim.space("b").in(ONE, Waiter.LONG)).contains(Tuple.of(1));
        }
    }

    @Test
    void diagnosticsSayWhereAndWhat() {
        assertThatThrownBy(() -> Program.compile("typo", SPACES + "in(!n)@a. out(m)@b"))
                .isInstanceOfSatisfying(CompileException.class, e -> assertThat(e.errors())
                        .singleElement()
                        .returns(2, Diagnostic::line)
                        .returns(15, Diagnostic::column))
                .hasMessageContainingAll("typo:2:15: error", "out(m)@b", "hint");
        assertThat(Program.compile("idle", SPACES + "in(!n)@a. in(!n)@b. out(n)@b")
                        .warnings())
                .extracting(Diagnostic::line)
                .contains(2);
        assertThatThrownBy(() -> Program.compile(" ", SPACES)).isInstanceOf(RefusalException.class);
    }

    @Test
    void wrongSitesAndOptionsAreRefused() {
        Service echo = (request, key) -> request;
        assertThatThrownBy(() -> Klaimflow.builder(file())
                        .service("s", echo)
                        .setting("s", "atempts", 3)
                        .open())
                .isInstanceOf(RefusalException.class)
                .hasMessageContainingAll("atempts", "attempts");
        assertThatThrownBy(() -> Klaimflow.open("mysql://app:hunter2@127.0.0.1/shop"))
                .isInstanceOf(RefusalException.class)
                .hasMessageNotContaining("hunter2");
        assertThat(folder).isEmptyDirectory();
        try (Klaimflow klaim = Klaimflow.builder(file()).service("b", echo).open()) {
            assertThatThrownBy(() -> klaim.start(CALL))
                    .isInstanceOf(RefusalException.class)
                    .hasMessageContaining("service(\"s\"");
            assertThatThrownBy(() -> klaim.start(INVERT))
                    .isInstanceOf(RefusalException.class)
                    .hasMessageContaining("b is a service");
            assertThatThrownBy(() -> klaim.space("b")).isInstanceOf(RefusalException.class);
        }
        assertThatIllegalArgumentException()
                .isThrownBy(() -> RunOptions.defaults().withLanes(0));
        assertThatIllegalArgumentException()
                .isThrownBy(() -> RunOptions.defaults().withLinger(Duration.ofSeconds(-1)));
    }
}
