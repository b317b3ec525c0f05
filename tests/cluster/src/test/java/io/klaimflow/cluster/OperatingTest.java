package io.klaimflow.cluster;

import static org.assertj.core.api.Assertions.assertThat;

import org.apache.storm.shade.org.apache.commons.io.FileUtils;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;

/** What an operator sees of a topology: its metrics, its errors and its end. */
class OperatingTest {
    private static final String MOVE = """
newloc(near : sql). newloc(far : sql).
in(!n)@near. out(600 / n)@far
""";

    private final Installation installation = Installation.shared();
    private final StormCluster storm = installation.storm;
    private final Database near = Database.on(installation.first);
    private final Database far = Database.on(installation.second);

    OperatingTest() throws Exception {}

    @AfterEach
    void endTopologies() throws Exception {
        storm.removeTopologies();
    }

    @Test
    void stormJarShipsTheUsersServiceAndAStopWaitsForItsCalls() throws Exception {
        Klaim klaim = installation.user("echo", near, far);
        String service = SlowEcho.class.getName().replace('.', '/') + ".class";
        FileUtils.copyURLToFile(
                ClassLoader.getSystemResource(service),
                klaim.folder().resolve("my,classes").resolve(service).toFile());
        klaim.write("echo.v1.klaim", """
newloc(near : sql). newloc(answers : sql). newloc(echo : service).
in(!n)@near. out(n)@echo. in(!answer)@echo. out(answer)@answers
""");
        String sites = " --classpath my,classes --site echo=java:" + SlowEcho.class.getName();

        klaim.stormJar("submit echo.v1.klaim" + sites);
        put(1, 200);
        Await.until(
                "calls are answered, and more are in flight",
                () -> near.count("space_answers") > 0 && near.count("klaim_call WHERE state <> 'DUE'") > 0);
        assertThat(klaim.run(2, "stop echo_v1")).contains("is not the program echo_v1");
        assertThat(klaim.stormJar("stop echo.v1" + sites)).endsWith("echo.v1 stopped.\n");

        assertThat(near.count("klaim_call WHERE state <> 'DUE'")).isZero();
        assertThat(near.count("klaim_call")).isPositive();
        assertThat(near.count("space_answers") + near.count("klaim_call") + near.count("klaim_ready"))
                .isEqualTo(200);
        assertThat(klaim.run(1, "stop echo.v1")).contains("runs no program named 'echo.v1'");
    }

    @Test
    void countersReachStormsMetricsAndAGapIsReportedByAWorkerThatStaysUp() throws Exception {
        Klaim klaim = submitMove("gap");
        String emptyCopy = far.server().copyOf(far.url());
        String id = storm.info("gap").get_id();
        put(0, 99);
        Await.until(
                "both stages have counted the tuples",
                () -> installation.metric(id, "klaim-tuples") == 200
                        && installation.metric(id, "klaim-dead-letters") == 1);
        Await.until("the batch is retired", () -> near.count("klaim_stream WHERE retired < txid") == 0);

        // Frozen, it cannot look in between and find no database at all, which is another error.
        ProcessHandle worker = worker("gap");
        StormCluster.signal(worker, "STOP");
        far.server().restore(far.url(), emptyCopy);
        StormCluster.signal(worker, "CONT");
        put(1, 1);

        assertThat(haltsWith("gap", "was restored or replaced")).isEqualTo(worker);
        assertThat(far.count("space_far")).isZero();
        // Without its stores a stop can only give the topology time.
        assertThat(klaim.run("stop gap --wait 1s --store none.db")).contains("gets 1 s", "gap stopped.");
    }

    @Test
    void aTopologyThatIsSupersededSaysSoAndDoesNotTakeOverWhenItsWorkerRestarts() throws Exception {
        Klaim klaim = submitMove("old");
        put(1, 1);
        Await.until("the tuple is moved", () -> far.count("space_far") == 1);
        assertThat(klaim.run(2, "submit old.klaim --store " + near.server().newDatabase()))
                .contains("already runs old on another store");

        klaim.write("old.klaim", MOVE.replace("600", "700"));
        klaim.run("run old.klaim --drain");
        StormCluster.kill(haltsWith("old", "has taken over"));
        put(1, 1);

        haltsWith("old", "or a store was put back to before this one began");
        assertThat(near.count("space_near")).isOne();
    }

    private Klaim submitMove(String name) throws Exception {
        Klaim klaim = installation.user(name, near, far, "far");
        klaim.write(name + ".klaim", MOVE);
        klaim.run("submit " + name + ".klaim");
        return klaim;
    }

    /** Gives the worker, which is still reporting metrics after the error. */
    private ProcessHandle haltsWith(String topology, String cause) throws Exception {
        Await.until(
                "Storm has the error", () -> storm.errors(topology).stream().anyMatch(error -> error.contains(cause)));
        ProcessHandle worker = worker(topology);
        String id = storm.info(topology).get_id();
        Await.until("the halt shows in the metrics", () -> installation.metric(id, "klaim-halted") > 0);
        assertThat(storm.errors(topology))
                .allSatisfy(error -> assertThat(error).startsWith("klaim: ").doesNotContain("\tat ", "hunter2"));
        assertThat(worker.isAlive()).isTrue();
        return worker;
    }

    private ProcessHandle worker(String topology) throws Exception {
        return storm.worker(topology, storm.ports(topology).values().iterator().next());
    }

    private void put(int first, int last) throws Exception {
        near.execute("INSERT INTO space_near (tuple) SELECT jsonb_build_array(n) FROM generate_series(" + first + ", "
                + last + ") n");
    }
}
