package io.klaimflow.cluster;

import static org.assertj.core.api.Assertions.assertThat;

import io.klaimflow.testkit.WebServer;
import java.sql.SQLException;
import java.util.List;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;

/** Orders go through a service into a second database, while the way to that is cut and while the program is paused. */
class PartitionTest {
    private static final String NAME = "billing";
    private static final int WAVE = 300;

    private final Installation installation = Installation.shared();
    private final Database near = Database.on(installation.first);
    private final Database far = Database.on(installation.second);
    private final Klaim klaim = installation.user(NAME, near, far);
    private final WebServer service = new WebServer(request -> WebServer.Response.of(200, request.body()));
    private final Network network = new Network(far.server().port());
    private int sent;

    PartitionTest() throws Exception {}

    @AfterEach
    void endTopologyAndServers() throws Exception {
        installation.storm.removeTopologies();
        network.close();
        service.close();
    }

    private void sendWave() throws SQLException {
        near.execute("INSERT INTO space_orders (tuple) SELECT jsonb_build_array(n) FROM generate_series(%d, %d) n"
                .formatted(sent + 1, sent + WAVE));
        sent += WAVE;
    }

    private void awaitInvoices() throws InterruptedException {
        Await.until("all orders have invoices", () -> far.count("space_invoices") >= sent);
    }

    private void awaitState(String state) throws InterruptedException {
        Await.until(
                "the program is " + state, () -> klaim.run("programs --json").contains("\"state\":\"" + state + "\""));
    }

    @Test
    void eachOrderIsBilledAndInvoicedOnce() throws Exception {
        klaim.write(NAME + ".klaim", """
                newloc(orders : sql). newloc(charge : service). newloc(invoices : sql).
                in(!n)@orders. out(n)@charge. in(200, !reply)@charge. out(n, reply)@invoices
                """);
        String throughNetwork = far.url().replace(":" + far.server().port(), ":" + network.port());
        String sites = " --site charge=" + service.url() + " --site invoices=" + throughNetwork
                + "?socketTimeout=3&connect_timeout=3";
        klaim.run("submit " + NAME + ".klaim --batch 20" + sites);
        sendWave();
        Await.until("invoices are being written", () -> far.count("space_invoices") > 0);

        network.cut();
        sendWave();
        awaitState("stuck");
        assertThat(klaim.run("programs")).contains("on a cluster", ":" + network.port());
        assertThat(far.count("space_invoices")).isLessThan(sent);
        network.heal();
        awaitInvoices();
        awaitState("running");

        klaim.run("pause " + NAME + sites);
        sendWave();
        long beat = near.number("SELECT max(beat_ms) FROM klaim_copy");
        Await.until(
                "two more heartbeats have come",
                () -> near.number("SELECT max(beat_ms) FROM klaim_copy") > beat + 7000);
        awaitState("paused");
        assertThat(near.count("space_orders")).isEqualTo(WAVE);
        klaim.run("resume " + NAME + sites);
        awaitInvoices();

        klaim.run("stop " + NAME + sites);
        assertThat(klaim.run("programs --json")).contains("\"state\":\"stopped\"");
        assertThat(far.count("space_invoices")).isEqualTo(sent);
        assertThat(far.number("SELECT count(DISTINCT tuple->>0) FROM space_invoices"))
                .isEqualTo(sent);
        assertThat(service.requests().stream()
                        .map(request -> List.of(request.key(), request.body()))
                        .distinct())
                .hasSize(sent);
    }
}
