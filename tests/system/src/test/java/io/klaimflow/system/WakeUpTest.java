package io.klaimflow.system;

import static org.assertj.core.api.Assertions.assertThat;

import io.klaimflow.system.harness.Child;
import io.klaimflow.system.harness.Database;
import io.klaimflow.system.harness.Database.Kind;
import io.klaimflow.system.harness.Slow;
import io.klaimflow.system.harness.SystemTest;
import io.klaimflow.system.harness.Workspace;
import java.sql.Connection;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Random;
import java.util.concurrent.Callable;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Whenever and however its tuple comes, a waiting instance goes on exactly once. */
@SystemTest
class WakeUpTest {
    private static final String SHOP = """
            newloc(orders : sql). newloc(payments : sql). newloc(paid : sql). newloc(late : sql).
            in(!id, !patience)@orders.
            if in(id)@payments within patience then out(id)@paid else out(id)@late
            """;
    private static final String DRAIN = "run shop.klaim --drain --linger 0s ";
    private static final long DAY = 86_400_000;
    private static final int WRITERS = 4;

    private final Workspace work;

    WakeUpTest(Workspace work) {
        this.work = work;
        work.write("shop.klaim", SHOP);
    }

    @ParameterizedTest
    @EnumSource
    void aTupleBeforeOrAfterTheWaitMatchesOnce(Kind kind) throws Exception {
        Database store = work.store(kind);
        work.put("payments", "[1]", "[1]");
        work.put("orders", order(1, DAY), order(2, DAY), order(3, DAY), order(4, DAY));
        work.klaim(DRAIN).succeeds();
        assertThat(work.get("paid")).containsExactly("[1]");

        work.put("payments", "[2]", "[2]");
        store.execute("INSERT INTO space_payments (tuple) VALUES ('[ 3.0 ]'), ('[3]')");
        work.klaim(DRAIN).succeeds();

        assertThat(work.get("paid")).containsExactly("[1]", "[2]", "[3]");
        assertThat(work.get("payments")).containsExactly("[1]", "[2]", "[3]");
        assertThat(work.status().get("waiting").asInt()).isEqualTo(1);
    }

    @ParameterizedTest
    @ValueSource(ints = {1, 3})
    void insertsThatAreOpenWhileTheInstancesAreStoredWakeThemInAnyOrder(int lanes) throws Exception {
        Database store = work.store(Kind.POSTGRES);
        String drain = DRAIN + "--lanes " + lanes;
        work.klaim(drain).succeeds();
        try (Connection first = store.connect();
                Connection undone = store.connect();
                Connection last = store.connect()) {
            for (Connection writer : List.of(first, undone, last)) {
                writer.setAutoCommit(false);
            }
            insert(first, "payments", "[1]");
            insert(undone, "payments", "[2]");
            insert(last, "payments", "[3]");
            insert(first, "payments", "[4]");
            work.put("orders", order(1, DAY), order(2, DAY), order(3, DAY), order(4, DAY));
            work.klaim(drain).succeeds();
            assertThat(work.get("paid")).isEmpty();

            last.commit();
            undone.rollback();
            work.klaim(drain).succeeds();
            assertThat(work.get("paid")).containsExactly("[3]");

            first.commit();
        }
        work.klaim(drain).succeeds();

        assertThat(work.get("paid")).containsExactlyInAnyOrder("[1]", "[3]", "[4]");
        assertThat(work.status().get("waiting").asInt()).isEqualTo(1);
    }

    /** Even orders would wait for a day, so a lost wake-up shows. The others' deadlines fall among the payments. */
    @ParameterizedTest
    @CsvSource({"SQLITE, --batch 7", "POSTGRES, --lanes 3 --batch 7", "POSTGRES, --lanes 2 --no-fuse"})
    @Slow
    void plainInsertsRaceWithWaitsAndDeadlines(Kind kind, String flags) throws Exception {
        int orders = 600;
        Database store = work.store(kind);
        work.put("orders", order(orders, 0));
        work.klaim(DRAIN).succeeds();
        work.put("orders", order(orders + 1, 0));
        Child run = work.spawn("run shop.klaim " + flags);
        run.runsUntil("it is at work", () -> store.count("late") == 2);

        ExecutorService writers = Executors.newFixedThreadPool(WRITERS);
        try {
            List<Callable<Void>> shares = IntStream.range(0, WRITERS)
                    .<Callable<Void>>mapToObj(writer -> () -> {
                        orderAndPay(store, kind, writer * orders / WRITERS, (writer + 1) * orders / WRITERS);
                        return null;
                    })
                    .toList();
            for (Future<Void> share : writers.invokeAll(shares)) {
                share.get();
            }
        } finally {
            writers.shutdownNow();
        }
        run.runsUntil("every order has ended", () -> store.count("paid") + store.count("late") >= orders + 2);
        run.terminate().succeeds();

        List<String> late = new ArrayList<>(work.get("late"));
        late.subList(0, 2).clear();
        assertThat(Stream.concat(work.get("paid").stream(), late.stream())
                        .sorted()
                        .toList())
                .isEqualTo(ids(orders).sorted().toList());
        assertThat(work.get("payments")).containsExactlyInAnyOrderElementsOf(late);
        assertThat(work.status().get("waiting").asInt()).isZero();
    }

    /** On PostgreSQL a payment stays uncommitted while its order, and other writers' rows, overtake it. */
    private static void orderAndPay(Database store, Kind kind, int from, int to) throws Exception {
        Random random = new Random(from);
        try (Connection ordering = store.connect();
                Connection paying = store.connect()) {
            paying.setAutoCommit(kind == Kind.SQLITE);
            for (int id = from; id < to; id++) {
                insert(ordering, "orders", order(id, id % 2 == 0 ? DAY : random.nextInt(20)));
                Thread.sleep(random.nextInt(12));
                insert(paying, "payments", "[" + id + "]");
                if (!paying.getAutoCommit() && (random.nextInt(3) == 0 || id == to - 1)) {
                    paying.commit();
                }
            }
        }
    }

    @ParameterizedTest
    @EnumSource
    void atTheDeadlineAMatchWinsAndAfterItTheTupleStays(Kind kind) {
        work.store(kind);
        work.put("orders", order(1, DAY), order(1, DAY), order(2, DAY), order(3, DAY));
        work.klaim(DRAIN).succeeds();
        work.put("payments", "[3]", "[1]");

        work.klaim(DRAIN + "--advance 1d --batch 1").succeeds();
        work.put("payments", "[2]");
        work.klaim(DRAIN + "--advance 1d").succeeds();

        assertThat(work.get("paid")).containsExactlyInAnyOrder("[1]", "[3]");
        assertThat(work.get("late")).containsExactlyInAnyOrder("[1]", "[2]");
        assertThat(work.get("payments")).containsExactly("[2]");
    }

    @ParameterizedTest
    @EnumSource
    void thousandsOfWaitersAllGoOn(Kind kind) {
        int orders = 3000;
        work.store(kind);
        work.put("orders", IntStream.range(0, orders).mapToObj(id -> order(id, DAY)));
        work.klaim(DRAIN + "--lanes 2").succeeds();
        assertThat(work.status().get("waiting").asInt()).isEqualTo(orders);

        work.put("payments", ids(orders).sorted(Comparator.reverseOrder()));
        work.klaim(DRAIN + "--lanes 2 --batch 200").succeeds();

        assertThat(work.get("paid").stream().sorted().toList())
                .isEqualTo(ids(orders).sorted().toList());
        assertThat(work.get("payments")).isEmpty();
    }

    @ParameterizedTest
    @EnumSource
    void oneTupleWakesMoreReadersThanFitInABatchOldestFirst(Kind kind) {
        work.store(kind);
        work.write("shop.klaim", """
                newloc(orders : sql). newloc(signs : sql). newloc(served : sql).
                in(!id)@orders. read("open")@signs. out(id)@served
                """);
        work.put("orders", ids(100));
        work.klaim(DRAIN).succeeds();

        work.put("signs", "[\"open\"]");
        work.klaim(DRAIN + "--batch 7").succeeds();

        assertThat(work.get("served")).isEqualTo(ids(100).toList());
    }

    @Test
    void aTimerThatFiresWhileItIsCancelledDoesOneOrTheOther() throws Exception {
        Database store = work.store(Kind.POSTGRES);
        work.write("shop.klaim", "newloc(late : sql). sleep(1d). out(1)@late");
        work.klaim(DRAIN).succeeds();

        // The open transaction stands in for a run that is firing the timer.
        try (Connection firing = store.connect();
                Statement statement = firing.createStatement()) {
            firing.setAutoCommit(false);
            statement.execute("DELETE FROM klaim_waiter");
            Child cancel = work.spawn("waiting cancel 1");
            cancel.runsUntil(
                    "it waits for the row",
                    () -> store.number(
                                    "SELECT count(*) FROM pg_stat_activity WHERE datname = current_database() AND wait_event_type = 'Lock'")
                            > 0);
            firing.commit();

            assertThat(cancel.result().exits(2).err()).contains("no such instance is waiting");
        }
        assertThat(work.status().get("dead").asInt()).isZero();
    }

    private static String order(int id, long patienceMillis) {
        return "[" + id + "," + patienceMillis + "]";
    }

    private static Stream<String> ids(int count) {
        return IntStream.range(0, count).mapToObj(id -> "[" + id + "]");
    }

    private static void insert(Connection connection, String space, String tuple) throws SQLException {
        try (Statement statement = connection.createStatement()) {
            statement.execute("INSERT INTO space_" + space + " (tuple) VALUES ('" + tuple + "')");
        }
    }
}
