package io.klaimflow.system.kafka;

import static org.assertj.core.api.Assertions.assertThat;

import io.klaimflow.system.harness.Child;
import io.klaimflow.system.harness.Database;
import io.klaimflow.system.harness.Database.Kind;
import io.klaimflow.system.harness.Kafka;
import io.klaimflow.system.harness.KafkaLog;
import io.klaimflow.system.harness.Relay;
import io.klaimflow.system.harness.Slow;
import io.klaimflow.system.harness.SystemTest;
import io.klaimflow.system.harness.Workspace;
import java.util.List;
import java.util.Random;
import java.util.stream.IntStream;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.common.protocol.ApiKeys;
import org.junit.jupiter.api.Test;

/** From Kafka through PostgreSQL to Kafka. */
@SystemTest
class KafkaPipelineTest {
    private static final String DRAIN = "run app.klaim --drain ";
    private static final int PARTITIONS = 3;

    private final Workspace work;
    private final KafkaLog source = Kafka.shared().newTopic(PARTITIONS);
    private final KafkaLog target = Kafka.shared().newTopic(2);
    private final Database store;

    KafkaPipelineTest(Workspace work) throws Exception {
        this.work = work;
        store = work.store(Kind.POSTGRES);
        work.write(
                "klaim.toml",
                "sites.orders.url = '%s'\nsites.invoices.url = '%s'".formatted(source.url(), target.url()));
        work.write("app.klaim", """
                newloc(orders : kafka). newloc(ledger : sql). newloc(invoices : kafka).
                in(!customer, !number)@orders.
                out(number)@ledger.
                out(customer, number)@invoices
                """);
    }

    private static String order(int number) {
        return "c" + number % PARTITIONS + "=" + number;
    }

    private void order(int from, int to) throws Exception {
        source.send(IntStream.range(from, to).mapToObj(number -> source.record(number % PARTITIONS, order(number))));
    }

    private void assertEachOnceAndInOrder(int count) throws Exception {
        List<String> invoices = target.committed();
        assertThat(invoices.size()).isEqualTo(count);
        for (int customer = 0; customer < PARTITIONS; customer++) {
            String key = "c" + customer + "=";
            assertThat(invoices.stream()
                            .filter(invoice -> invoice.startsWith(key))
                            .toList())
                    .isEqualTo(IntStream.iterate(customer, n -> n < count, n -> n + PARTITIONS)
                            .mapToObj(KafkaPipelineTest::order)
                            .toList());
        }
        assertThat(store.count("ledger")).isEqualTo(count);
        assertThat(store.number("SELECT count(DISTINCT tuple) FROM space_ledger"))
                .isEqualTo(count);
    }

    @Test
    @Slow
    void eachRecordArrivesOnceThroughRepeatedKills() throws Exception {
        int count = 60_000;
        order(0, count);
        Random random = new Random(2013);
        for (String flags : List.of(
                "--batch 500",
                "--batch 50 --no-fuse",
                "--batch 200 --engine storm",
                "--batch 1",
                "--batch 1000",
                "--batch 20")) {
            long goal = written() + 1 + random.nextInt(flags.equals("--batch 1") ? 10 : 500);
            Child run = work.spawn(DRAIN + flags);
            run.runsUntil("it has written more", () -> written() >= goal);
            assertThat(run.kill()).isEqualTo(Child.KILLED);
            assertThat(written()).isLessThan(count);
        }
        work.klaim(DRAIN + "--engine storm").succeeds();
        assertEachOnceAndInOrder(count);
    }

    private long written() throws Exception {
        return target.end(0) + target.end(1);
    }

    @Test
    void aKillInsideKafkasTransactionIsSettledByTheNextRun() throws Exception {
        order(0, 30);
        work.write("relayed.toml", """
                sites.orders.url = '%s'
                sites.invoices = { url = '%s', properties = { client.id = '%s', transaction.timeout.ms = 900000 } }
                """.formatted(source.url(), target.relayedUrl(), target.name()));
        Relay.Hold hold = Kafka.shared().relay().hold(target.name(), ApiKeys.END_TXN::equals, Relay.Moment.REQUEST);
        Child run = work.spawn(DRAIN + "--config relayed.toml");
        run.runsUntil("it is about to commit", hold::hasCaught);
        run.kill();

        work.klaim(DRAIN).succeeds();
        hold.release();
        assertThat(target.written()).hasSizeGreaterThan(30);
        assertEachOnceAndInOrder(30);
    }

    @Test
    void nothingRepeatsAfterACrashInTheZoneAndNoConsumerGroupIsInvolved() throws Exception {
        order(0, 30);
        work.spawn(DRAIN + "--batch 10 --crash-at 4:15:zone").result().exits(Child.KILLED);
        assertThat(target.committed()).hasSizeGreaterThanOrEqualTo(15);

        Admin admin = Kafka.shared().admin();
        assertThat(admin.listGroups().all().get())
                .as("groups that could be deleted or expire")
                .isEmpty();
        work.klaim(DRAIN).succeeds();
        assertEachOnceAndInOrder(30);
    }

    @Test
    @Slow
    void twoCopiesAtOnceRepeatNothing() throws Exception {
        order(0, 600);
        List<Child> copies = List.of(work.spawn(DRAIN + "--batch 30"), work.spawn(DRAIN + "--batch 30"));
        for (Child copy : copies) {
            copy.result().succeeds();
        }
        assertEachOnceAndInOrder(600);
    }
}
