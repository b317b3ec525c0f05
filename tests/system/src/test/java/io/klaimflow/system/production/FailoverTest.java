package io.klaimflow.system.production;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import io.klaimflow.system.harness.Child;
import io.klaimflow.system.harness.Database;
import io.klaimflow.system.harness.Json;
import io.klaimflow.system.harness.Slow;
import io.klaimflow.system.harness.SystemTest;
import io.klaimflow.system.harness.Workspace;
import io.klaimflow.testkit.Postgres;
import java.io.IOException;
import java.sql.Connection;
import java.sql.PreparedStatement;
import java.sql.SQLException;
import java.util.List;
import java.util.concurrent.FutureTask;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;

/** A primary, a streaming standby, and URLs that name both. */
@SystemTest
class FailoverTest {
    private static final String PROGRAM = """
            newloc(orders : sql). newloc(invoices : sql). newloc(stock : sql).
            out("seed")@stock | in(!n)@orders. out(n, %d)@invoices
            """;

    private final Workspace work;
    private final Postgres primary = Postgres.start(false);
    private final Postgres standby;
    private final String shop;
    private final String books;
    private volatile Postgres current = primary;

    FailoverTest(Workspace work) throws IOException {
        this.work = work;
        String first = primary.newDatabase();
        String second = primary.newDatabase();
        standby = primary.standby();
        // The standby is named first, so that the primary has to be looked for.
        shop = first.replace("@", "@127.0.0.1:" + standby.port() + ",");
        books = second.replace("@", "@127.0.0.1:" + standby.port() + ",");
        work.store(at(shop));
        work.write("v1.klaim", PROGRAM.formatted(1));
        work.write("v2.klaim", PROGRAM.formatted(2));
    }

    @AfterEach
    void stopServers() {
        standby.close();
        primary.close();
    }

    private Database at(String url) {
        return Database.on(current, url);
    }

    private void failOver() {
        primary.crash();
        standby.promote();
        current = standby;
    }

    private void awaitReplication(String condition, int standbys) throws Exception {
        while (at(shop).number("SELECT count(*) FROM pg_stat_replication WHERE " + condition) != standbys) {
            Thread.sleep(20);
        }
    }

    private Child start(int version) {
        return work.spawn("run v" + version + ".klaim --name shop --batch 7");
    }

    /** Sends each number until its commit is acknowledged. The table {@code sent} makes that add it once. */
    private int sendOrders(AtomicBoolean more) throws InterruptedException {
        int sent = 0;
        while (more.get()) {
            try (Connection connection = at(shop).connect();
                    PreparedStatement insert = connection.prepareStatement("""
                            WITH new AS (INSERT INTO sent VALUES (?) ON CONFLICT DO NOTHING RETURNING n)
                            INSERT INTO space_orders (tuple) SELECT jsonb_build_array(n) FROM new""")) {
                for (boolean first = true; first || more.get(); first = false) {
                    insert.setInt(1, sent);
                    insert.execute();
                    sent++;
                    Thread.sleep(5);
                }
            } catch (SQLException failover) {
                Thread.sleep(20);
            }
        }
        return sent;
    }

    private void awaitMoreInvoices(Child run) throws Exception {
        long goal = at(books).count("invoices") + 100;
        run.runsUntil("more invoices are written", () -> at(books).count("invoices") >= goal);
    }

    private void awaitTwoCopies(Child run) throws Exception {
        run.runsUntil(
                "two copies run",
                () -> work.klaim("programs --json").json().get(0).get("copies").size() == 2);
    }

    @Test
    @Slow
    void aRollingDeployAndAFailoverUnderLoadNeedNobodyAndRepeatNothing() throws Exception {
        work.site("invoices", at(books));
        primary.set("synchronous_standby_names", "*");
        awaitReplication("sync_state = 'sync'", 1);
        at(shop).execute("CREATE TABLE sent (n integer PRIMARY KEY)");
        work.klaim("run v1.klaim --name shop --drain").succeeds();
        AtomicBoolean more = new AtomicBoolean(true);
        FutureTask<Integer> load = new FutureTask<>(() -> sendOrders(more));
        new Thread(load).start();
        List<Child> copies;
        try {
            List<Child> old = List.of(start(1), start(1));
            awaitTwoCopies(old.get(0));
            awaitMoreInvoices(old.get(0));

            Child first = start(2);
            for (Child copy : old) {
                assertThat(copy.result().exits(1).err()).contains("has taken over");
            }
            for (int restart = 0; restart < 3; restart++) {
                assertThat(start(1).result().exits(2).err()).contains("a later text of shop is running");
                awaitMoreInvoices(first);
            }
            copies = List.of(first, start(2));
            awaitTwoCopies(first);

            failOver();
            awaitMoreInvoices(first);
        } finally {
            more.set(false);
        }
        int sent = load.get();
        copies.get(1).runsUntil("all is done", () -> at(books).count("invoices") >= sent);

        for (Child copy : copies) {
            copy.terminate().succeeds();
        }
        List<JsonNode> invoices = work.get("invoices").stream().map(Json::parse).toList();
        assertThat(invoices.stream().map(invoice -> invoice.get(0).asInt()))
                .isEqualTo(IntStream.range(0, sent).boxed().toList());
        assertThat(invoices.stream().map(invoice -> invoice.get(1).asInt()))
                .isSorted()
                .startsWith(1)
                .endsWith(2);
        assertThat(work.get("stock")).hasSize(1);
    }

    @Test
    void aStandbyThatLacksAnAcknowledgedCommitStopsTheRunUntilTheGapIsAccepted() throws Exception {
        work.put("orders", "[1]");
        work.klaim("run v1.klaim --name shop --drain").succeeds();
        Child run = start(1);
        work.put("orders", "[2]");
        run.runsUntil("it has moved a tuple", () -> at(shop).count("invoices") == 2);
        run.runsUntil("the standby has it", () -> Database.on(standby, shop).count("invoices") == 2);
        standby.set("primary_conninfo", "");
        awaitReplication("true", 0);
        // The second of these is only taken when the commit of the first has been acknowledged.
        for (int n : List.of(3, 4)) {
            work.put("orders", "[" + n + "]");
            run.runsUntil("it has moved another", () -> at(shop).count("invoices") == n);
        }

        failOver();

        assertThat(run.result().exits(1).err()).contains("lacks commits that it had acknowledged", "accept-gap");
        work.put("orders", "[5]");
        work.klaim("run v1.klaim --name shop --drain").exits(1);
        work.klaim("accept-gap v1.klaim --name shop").succeeds();
        work.klaim("run v1.klaim --name shop --drain").succeeds();
        assertThat(work.get("invoices")).containsExactly("[1,1]", "[2,1]", "[5,1]");
    }
}
