package io.klaimflow.system;

import static org.assertj.core.api.Assertions.assertThat;

import io.klaimflow.system.harness.Child;
import io.klaimflow.system.harness.Database;
import io.klaimflow.system.harness.Database.Kind;
import io.klaimflow.system.harness.FirstField;
import io.klaimflow.system.harness.Slow;
import io.klaimflow.system.harness.SystemTest;
import io.klaimflow.system.harness.Workspace;
import io.klaimflow.testkit.WebServer;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

@SystemTest
class PauseTest {
    private static final String HELD = "is paused, and has work to do; waiting for 'klaim resume";

    private final Workspace work;

    PauseTest(Workspace work) {
        this.work = work;
    }

    @ParameterizedTest
    @EnumSource(Kind.class)
    @Slow
    void aPausedDrainSaysWhyItWaitsAndEndsOnceResumed(Kind kind) throws Exception {
        work.store(kind);
        FirstField.install(work);
        work.klaim("pause first-field").succeeds();
        // The source moves to a store that has never heard of the pause.
        work.site("main", kind);
        FirstField.putNumbers(work, 0, 3);

        Child run = work.spawn(FirstField.DRAIN + "--no-fuse");
        run.runsUntil("it says that it is paused", () -> run.err().contains(HELD));
        assertThat(work.get("main")).hasSize(3);
        assertThat(work.status().required("paused").toString()).isEqualTo("[\"first-field\"]");
        work.klaim("resume first-field").succeeds();

        assertThat(run.result().succeeds().err()).containsOnlyOnce(HELD).contains("first-field is resumed");
        FirstField.assertMovedInOrder(work, 3);
    }

    @Test
    void noBatchIsMadeOnceAPauseHasReturnedAndThoseInFlightFinish() throws Exception {
        Database store = work.store(Kind.POSTGRES);
        FirstField.install(work);
        FirstField.putNumbers(work, 0, 20_000);
        Child run = work.spawn(FirstField.RUN + "--no-fuse --batch 2 --lanes 2");
        run.runsUntil("tuples move", () -> store.count("s1") > 10);

        work.klaim("pause first-field").succeeds();
        long left = store.count("main");

        run.runsUntil("it is at rest", () -> run.err().contains(HELD) && store.count("s1") == 20_000 - left);
        run.terminate().succeeds();
        assertThat(store.count("main")).isPositive().isEqualTo(left);
    }

    @Test
    void aCallInFlightEndsAndNoOtherStarts() throws Exception {
        try (WebServer server = new WebServer(request -> {
            if (request.body().equals("1")) {
                work.klaim("pause p").succeeds();
            }
            return WebServer.Response.of(200, "0");
        })) {
            work.write("p.klaim", "newloc(jobs : sql). newloc(api : service). in(!x)@jobs. out(x)@api");
            work.write("klaim.toml", "[sites.api]\nurl = '" + server.url() + "'\nconcurrency = 1");
            work.put("jobs", "1", "2");

            Child run = work.spawn("run p.klaim --drain");
            run.runsUntil(
                    "the first reply is stored",
                    () -> run.err().contains(HELD)
                            && work.status().required("ready").asInt() == 1);
            assertThat(server.requests()).hasSize(1);
            work.klaim("resume p").succeeds();

            run.result().succeeds();
            assertThat(server.requests()).extracting(WebServer.Request::body).containsExactly("1", "2");
        }
    }

    @Test
    void aPauseNeedsTheProgramAndAllItsStores() {
        FirstField.write(work);
        work.klaim(FirstField.DRAIN + "--site s1=other.db").succeeds();

        assertThat(work.klaim("pause frist-field").exits(2).err()).contains("did you mean `first-field`");
        assertThat(work.klaim("pause first-field").exits(2).err()).contains("also uses", "other.db");
        assertThat(work.klaim("resume first-field --site s1=other.db")
                        .succeeds()
                        .err())
                .contains("is not paused");
    }
}
