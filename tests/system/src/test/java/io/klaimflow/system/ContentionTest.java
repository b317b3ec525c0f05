package io.klaimflow.system;

import static org.assertj.core.api.Assertions.assertThat;

import io.klaimflow.system.harness.Child;
import io.klaimflow.system.harness.Database;
import io.klaimflow.system.harness.Database.Kind;
import io.klaimflow.system.harness.Scale;
import io.klaimflow.system.harness.Slow;
import io.klaimflow.system.harness.SystemTest;
import io.klaimflow.system.harness.Workspace;
import java.sql.Connection;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** Instances that all want the same tuples stay exact, across lanes, processes and kills. */
@SystemTest
class ContentionTest {
    private static final String DRAIN = "run app.klaim --drain ";
    private static final int ACCOUNTS = 5;
    private static final int TUPLES = Scale.of(50_000, 200_000);
    private static final int KILLS = 4;

    private final Workspace work;

    ContentionTest(Workspace work) {
        this.work = work;
    }

    @Test
    @Slow
    void transfersKeepTheTotalAcrossLanesCopiesAndPrograms() throws Exception {
        Database store = work.store(Kind.POSTGRES);
        work.write("app.klaim", """
                newloc(transfers : sql). newloc(accounts : sql). newloc(totals : sql). newloc(missed : sql).
                in(!from, !to, !amount)@transfers.
                atomic {
                  { if inp(from, !a)@accounts then out(from, a - amount)@accounts else out(from)@missed }.
                  { if inp(to, !b)@accounts then out(to, b + amount)@accounts else out(to)@missed }
                }.
                readall(_, !balances)@accounts. out(sum(balances))@totals
                """);
        work.put("accounts", IntStream.range(0, ACCOUNTS).mapToObj(account -> "[" + account + ",100]"));
        work.klaim(DRAIN).succeeds();
        String run = "run app.klaim --lanes 3 --batch 5 --trace ";
        // Under another name it is another program, which shares only the spaces.
        List<Child> runs = List.of(work.spawn(run), work.spawn(run), work.spawn(run + "--name rival --no-fuse"));
        Bank bank = new Bank();

        for (Child child : runs) {
            child.runsUntil("it has had its turn", () -> {
                if (store.count("transfers") == 0) {
                    work.put("transfers", bank.transfers(40));
                }
                return child.err().contains(" done");
            });
        }
        work.put("transfers", bank.transfers(1000));
        runs.get(0).runsUntil("all are done", () -> store.count("totals") >= bank.count);
        for (Child child : runs) {
            child.terminate().succeeds();
        }

        assertThat(work.get("missed")).isEmpty();
        assertThat(work.get("totals")).hasSize(bank.count).containsOnly("[" + 100 * ACCOUNTS + "]");
        assertThat(work.get("accounts")).containsExactlyInAnyOrderElementsOf(bank.accounts());
    }

    private static final class Bank {
        private final Random random = new Random(3);
        private final int[] changes = new int[ACCOUNTS];
        int count;

        Stream<String> transfers(int more) {
            List<String> transfers = new ArrayList<>();
            for (int i = 0; i < more; i++, count++) {
                int from = random.nextInt(ACCOUNTS);
                int to = random.nextInt(ACCOUNTS);
                int amount = random.nextInt(50);
                changes[from] -= amount;
                changes[to] += amount;
                transfers.add(List.of(from, to, amount).toString());
            }
            return transfers.stream();
        }

        List<String> accounts() {
            return IntStream.range(0, ACCOUNTS)
                    .mapToObj(account -> "[" + account + "," + (100 + changes[account]) + "]")
                    .toList();
        }
    }

    /** Those that find no match have no row to fight over, and a match that is merely contested must not look absent. */
    @Test
    @Slow
    void probesAgreeAcrossLanesCopiesAndPrograms() throws Exception {
        int keys = 80;
        int copies = 12;
        work.store(Kind.POSTGRES);
        work.write("app.klaim", """
                newloc(keys : sql). newloc(seen : sql). newloc(tickets : sql). newloc(taken : sql).
                in(!key)@keys.
                atomic { if readp(key)@seen then Nil else out(key)@seen }.
                if inp(!ticket)@tickets then out(ticket)@taken
                """);
        work.put("tickets", IntStream.range(0, keys * copies).mapToObj(Integer::toString));
        work.put("keys", IntStream.range(0, keys * copies).mapToObj(i -> Integer.toString(i / copies)));

        String run = DRAIN + "--lanes 3 --batch 3 --no-fuse";
        for (Child child : List.of(work.spawn(run), work.spawn(run), work.spawn(run + " --name rival"))) {
            child.result().succeeds();
        }

        assertThat(work.get("seen")).hasSize(keys).doesNotHaveDuplicates();
        assertThat(work.get("taken")).hasSize(keys * copies).doesNotHaveDuplicates();
        assertThat(work.get("tickets")).isEmpty();
    }

    @Test
    void aProbeWaitsForAMatchThatAnotherTransactionHasLocked() throws Exception {
        Database store = work.store(Kind.POSTGRES);
        work.write("app.klaim", """
                newloc(stock : sql). newloc(answers : sql).
                if inp("book")@stock then out("taken")@answers else out("none")@answers
                """);
        work.put("stock", "[\"book\"]");
        // Another program makes the index now, or the run would wait for that and not for the row.
        work.write("other.klaim", "newloc(stock : sql). newloc(jobs : sql). in(_)@jobs. inall(\"book\")@stock");
        work.klaim("run other.klaim --drain").succeeds();

        try (Connection outsider = store.connect();
                Statement statement = outsider.createStatement()) {
            outsider.setAutoCommit(false);
            statement.execute("SELECT * FROM space_stock FOR UPDATE");
            Child run = work.spawn(DRAIN);
            run.runsUntil(
                    "it waits for the row",
                    () -> store.number(
                                    "SELECT count(*) FROM pg_stat_activity WHERE datname = current_database() AND wait_event_type = 'Lock'")
                            > 0);
            outsider.rollback();
            run.result().succeeds();
        }

        assertThat(work.get("answers")).containsExactly("[\"taken\"]");
        assertThat(work.get("stock")).isEmpty();
    }

    @ParameterizedTest
    @EnumSource
    @Slow
    void wordCountStaysExactThroughKills(Kind kind) throws Exception {
        Database store = work.store(kind);
        work.write("app.klaim", """
                newloc(input : sql). newloc(counts : sql).
                in(!line)@input.
                each(word = split(line, " ")).
                atomic { if inp(word, !n)@counts then out(word, n + 1)@counts else out(word, 1)@counts }
                """);
        work.put("input", IntStream.range(0, TUPLES).mapToObj(i -> "\"the w" + i % 100 + "\""));

        drainThroughKills(store);

        Stream<String> rare = IntStream.range(0, 100).mapToObj(i -> "[\"w" + i + "\"," + TUPLES / 100 + "]");
        assertThat(work.get("counts"))
                .containsExactlyInAnyOrderElementsOf(Stream.concat(Stream.of("[\"the\"," + TUPLES + "]"), rare)
                        .toList());
    }

    @ParameterizedTest
    @EnumSource
    @Slow
    void aCounterThatIsItsOwnLockStaysExactThroughKills(Kind kind) throws Exception {
        Database store = work.store(kind);
        work.write("app.klaim", """
                newloc(input : sql). newloc(state : sql).
                  out("total", 0)@state
                | in(!n)@input. in("total", !t)@state. out("total", t + n)@state
                """);
        work.put("input", IntStream.rangeClosed(1, TUPLES).mapToObj(Integer::toString));

        drainThroughKills(store);

        assertThat(work.get("state")).containsExactly("[\"total\"," + TUPLES * (TUPLES + 1L) / 2 + "]");
    }

    /** The runs that are killed take small batches, so that none gets to the end first. */
    private void drainThroughKills(Database store) throws Exception {
        List<String> flags =
                List.of("--batch 100", "--batch 100 --no-fuse", "--batch 50 --lanes 2", "--batch 100 --checkpoint 30");
        Random random = new Random(9);
        for (int kill = 0; kill < KILLS; kill++) {
            long goal = oldestInput(store) + 1 + random.nextInt(3000);
            Child run = work.spawn(DRAIN + flags.get(kill));
            run.runsUntil("it has made progress", () -> oldestInput(store) >= goal);
            assertThat(run.kill()).isEqualTo(Child.KILLED);
            assertThat(store.count("input"))
                    .as("tuples left after kill %d", kill + 1)
                    .isPositive();
        }
        work.klaim(DRAIN).succeeds();
        assertThat(store.count("input")).isZero();
        assertThat(work.status().get("waiting").asInt()).isZero();
    }

    private static long oldestInput(Database store) throws SQLException {
        return store.number("SELECT min(id) FROM space_input");
    }
}
