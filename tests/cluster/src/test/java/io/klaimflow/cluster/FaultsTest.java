package io.klaimflow.cluster;

import static org.assertj.core.api.Assertions.assertThat;

import java.lang.management.ManagementFactory;
import java.sql.SQLException;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.TimeUnit;
import java.util.regex.Pattern;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;

/** One stream of orders through a look-up and a wait on two databases, while everything around it fails in turn. */
class FaultsTest {
    private static final long TUPLES = Long.getLong("cluster.tuples", 300_000);
    private static final Duration RECOVERY = Duration.ofSeconds(Long.getLong("cluster.recovery.seconds", 180));

    /** About how long the faults take. The load is spread over this, and goes on if they take longer. */
    private static final long LOAD_SECONDS = 150;

    private static final String NAME = "shipping";
    private static final String SUBMIT =
            "submit shipping.klaim --nimbus " + StormCluster.NIMBUS + " --workers 2 --worker-env FAR_PASSWORD";
    private static final String PROGRAM = """
newloc(orders : sql). newloc(shipped : sql).
newloc(customers : sql). newloc(payments : sql).
in(!order, !customer)@orders.
read(customer, !region)@customers.
in(order, !amount)@payments.
out(order, region, amount, "first")@shipped
""";
    private static final String ORDER = "(tuple->>0)::bigint";

    private final Installation installation = Installation.shared();
    private final StormCluster storm = installation.storm;
    private final Database shop = Database.on(installation.first);
    private final Database warehouse = Database.on(installation.second);
    private final Klaim klaim = installation.user(NAME, shop, warehouse, "customers", "payments");
    private final long startNanos = System.nanoTime();
    private List<String> ordersFlow;
    private Load load;

    FaultsTest() throws Exception {}

    @AfterEach
    void endLoadAndTopology() throws Exception {
        if (load != null) {
            load.close();
        }
        storm.removeTopologies();
    }

    @Test
    void noOrderIsLostOrRepeated() throws Exception {
        klaim.write("shipping.klaim", PROGRAM);
        ordersFlow = triggerStages();
        klaim.run(SUBMIT);
        load = new Load(shop, warehouse, TUPLES / LOAD_SECONDS);
        Await.until("orders wait for their payments", () -> warehouse.count("klaim_waiter") > 0);
        load.startPaying();
        workResumes("the first submit");

        StormCluster.kill(spoutsWorker());
        Duration withoutSpout = workResumes("kill -9 of the spout's worker");
        StormCluster.kill(boltsWorker());
        Duration withoutBolt = workResumes("kill -9 of a bolt's worker");
        freezeAndThaw();
        storm.killNimbus();
        workResumes("kill -9 of Nimbus");
        storm.startNimbus();
        shop.server().restart();
        workResumes("a crash of the source's PostgreSQL");
        warehouse.server().restart();
        workResumes("a crash of the other PostgreSQL");
        // A new Nimbus answers as the leader before it has read the topologies' names.
        Await.until("Nimbus knows the topology again", () -> !storm.ports(NAME).isEmpty());
        rebalance();
        storm.wipeZooKeeper();
        klaim.run(SUBMIT);
        workResumes("a wipe of ZooKeeper and a new submit");
        upgrade();

        long orders = load.finish(TUPLES);
        Await.until(
                "all orders are shipped",
                () -> shop.count("space_orders") + warehouse.count("space_payments") == 0
                        && shop.count("space_shipped") >= orders);
        klaim.run("stop " + NAME);
        say(orders + " orders shipped");

        eachIsShippedOnce(orders);
        assertThat(installation.filesWith("hunter2")).isEmpty();
        assertThat(installation.filesWith("klaim.plan"))
                .as("where that search looked")
                .anyMatch(file -> file.endsWith("worker.log"))
                .anyMatch(file -> file.contains("stormconf.ser"));
        assertThat(withoutSpout)
                .as("recovery from the death of the spout's worker")
                .isLessThan(RECOVERY);
        assertThat(withoutBolt).as("recovery from the death of a bolt's worker").isLessThan(RECOVERY);
    }

    /** It is frozen for longer than the message timeout, so it wakes up to replays of the batch that it was in. */
    private void freezeAndThaw() throws Exception {
        String id = storm.info(NAME).get_id();
        ProcessHandle worker = boltsWorker();
        StormCluster.signal(worker, "STOP");
        long before = installation.metric(id, "klaim-replays");
        Await.until("the spout replays", () -> installation.metric(id, "klaim-replays") > before + 3);
        StormCluster.signal(worker, "CONT");
        workResumes("the thaw of a frozen worker");
        assertThat(worker.isAlive())
                .as("the thawed worker is the one that went on")
                .isTrue();
    }

    private void rebalance() throws Exception {
        List<ProcessHandle> before = List.of(spoutsWorker(), boltsWorker());
        // A new Nimbus accepts a rebalance and then drops it, until it has heard from the workers.
        Await.until("Nimbus assigns one worker", () -> {
            if (Set.copyOf(storm.ports(NAME).values()).size() == 1) {
                return true;
            }
            storm.rebalance(NAME, 1);
            return false;
        });
        Await.until("the old workers are gone", () -> before.stream().noneMatch(ProcessHandle::isAlive));
        workResumes("a rebalance to one worker");
        assertThat(Set.copyOf(storm.ports(NAME).values())).hasSize(1);
    }

    private void upgrade() throws Exception {
        klaim.write("shipping.klaim", PROGRAM.replace("first", "second"));
        // A clean stop leaves the new plan no batches to finish.
        assertThat(klaim.run(SUBMIT + " --lanes 2")).contains("has been edited").doesNotContain("in flight");
        workResumes("an upgrade");
    }

    /** Waits until an order that has not been taken yet is shipped, since that takes every stage. */
    private Duration workResumes(String after) throws Exception {
        long fromNanos = System.nanoTime();
        long fed = load.fed();
        long untaken = shop.number(
                "SELECT coalesce((SELECT " + ORDER + " FROM space_orders ORDER BY id LIMIT 1), " + (fed + 1) + ")");
        long lastRow = shop.number("SELECT coalesce(max(id), 0) FROM space_shipped");
        Await.until(
                "work resumes after " + after,
                () -> shop.count("space_shipped WHERE id > " + lastRow + " AND " + ORDER + " >= " + untaken) > 0);
        Duration took = Duration.ofNanos(System.nanoTime() - fromNanos);
        say("%.1f s until work resumed after %s, at order %d of %d"
                .formatted(took.toMillis() / 1000.0, after, untaken, fed));
        return took;
    }

    private void eachIsShippedOnce(long orders) throws SQLException {
        assertThat(orders).isGreaterThanOrEqualTo(TUPLES);
        assertThat(shop.count("space_shipped")).isEqualTo(orders);
        assertThat(shop.number("SELECT count(DISTINCT n) FROM (SELECT " + ORDER
                        + " AS n, tuple FROM space_shipped) AS shipped WHERE n BETWEEN 1 AND " + orders
                        + " AND tuple->>1 = 'region' || n % " + Load.CUSTOMERS
                        + " % 7 AND (tuple->>2)::bigint = 3 * n"))
                .as("different orders with the right region and amount")
                .isEqualTo(orders);
        assertThat(shop.number("SELECT count(DISTINCT tuple->>3) FROM space_shipped"))
                .as("versions")
                .isEqualTo(2);
        assertThat(warehouse.count("space_customers")).isEqualTo(Load.CUSTOMERS);
        for (Database database : List.of(shop, warehouse)) {
            for (String rest :
                    List.of("klaim_waiter", "klaim_ready", "klaim_dead", "klaim_stream WHERE retired < txid")) {
                assertThat(database.count(rest)).as(rest).isZero();
            }
        }
    }

    private ProcessHandle spoutsWorker() throws Exception {
        return storm.worker(NAME, storm.ports(NAME).get(ordersFlow.get(0)));
    }

    /** One with a bolt of the orders' flow, and without its spout. */
    private ProcessHandle boltsWorker() throws Exception {
        Map<String, Integer> ports = storm.ports(NAME);
        List<Integer> flow = ordersFlow.stream().map(ports::get).distinct().toList();
        assertThat(flow).as("the workers of the orders' flow").hasSize(2);
        return storm.worker(NAME, flow.get(1));
    }

    /** The ids of the spout that takes orders, and then of its bolts. */
    private List<String> triggerStages() throws Exception {
        String flow = klaim.run("plan shipping.klaim").split("\n\n", -1)[1];
        assertThat(flow).contains("the triggers on orders");
        return Pattern.compile("stage (\\w+)")
                .matcher(flow)
                .results()
                .map(stage -> stage.group(1))
                .toList();
    }

    private void say(String event) {
        System.out.printf(
                "%4d s, load average %.1f: %s%n",
                TimeUnit.NANOSECONDS.toSeconds(System.nanoTime() - startNanos),
                ManagementFactory.getOperatingSystemMXBean().getSystemLoadAverage(),
                event);
    }
}
