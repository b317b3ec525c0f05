package io.klaimflow.system.turns;

import static org.assertj.core.api.Assertions.assertThat;

import io.klaimflow.system.harness.Child;
import io.klaimflow.system.harness.Database;
import io.klaimflow.system.harness.Slow;
import io.klaimflow.system.harness.SystemTest;
import io.klaimflow.system.harness.Workspace;
import java.sql.SQLException;
import java.util.List;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Whatever one instance does, the others go on. Runs in a JVM of their own have a heap of 256 MB. */
@SystemTest
@Slow
class OneInstanceTest {
    private static final String DRAIN = "run p.klaim --drain ";
    private static final String SPACES = "newloc(a : sql). newloc(b : sql). newloc(c : sql).\n";

    private final Workspace work;

    OneInstanceTest(Workspace work) {
        this.work = work;
    }

    private static String items(int count) {
        return IntStream.range(0, count)
                .mapToObj("\"item-%06d\""::formatted)
                .collect(Collectors.joining(",", "[[", "]]"));
    }

    private String cause() {
        return work.klaim("dead list --json").json().at("/0/cause").asText();
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "in(!n)@a. read(f60(n))@c. out(n)@b",
                "in(!n)@a by(f60(n)). out(n)@b",
                "in(!n)@a. atomic { out(f60(n))@b }"
            })
    void anExpressionThatWouldTakeYearsIsOneDeadLetter(String process) {
        String funs = IntStream.rangeClosed(1, 60)
                .mapToObj(n -> "fun f%d(x) { if x == 0 then 0 else f%d(x) + f%2$d(x) }\n".formatted(n, n - 1))
                .collect(Collectors.joining());
        work.write("p.klaim", SPACES + "fun f0(x) { x }\n" + funs + process);
        work.write("klaim.toml", "atomic_time = '1s'");
        work.put("c", "0");
        work.put("a", "0", "1", "0");

        work.klaim(DRAIN).exits(3);

        assertThat(work.get("b")).containsExactly("[0]", "[0]");
        assertThat(cause()).contains("than the limit of");
    }

    @ParameterizedTest
    @EnumSource
    void childrenThatWaitShareTheirList(Database.Kind kind) throws SQLException {
        Database store = work.store(kind);
        work.write("p.klaim", SPACES + "in(!xs)@a. each(i = range(0, len(xs))). in(i)@c. out(xs[i])@b");
        work.put("a", items(3000));
        work.klaim(DRAIN).succeeds();

        assertThat(store.number("SELECT sum(length(bindings) + length(shared)) FROM klaim_waiter"))
                .isLessThan(3000 * 100);
        assertThat(store.number("SELECT count(*) FROM klaim_value")).isEqualTo(1);
        assertThat(work.klaim("waiting --json").json().at("/0/bindings/xs").size())
                .isEqualTo(3000);

        work.put("c", IntStream.range(1, 3000).mapToObj(String::valueOf));
        work.klaim(DRAIN).succeeds();
        assertThat(work.get("b")).hasSize(2999).endsWith("[\"item-002999\"]");
        work.klaim("waiting cancel --all").succeeds();
        work.klaim("dead drop --all").succeeds();
        assertThat(store.number("SELECT count(*) FROM klaim_value")).isZero();
    }

    /** A trigger adds up what goes through the journals of the second database. */
    @ParameterizedTest
    @CsvSource(delimiter = ';', textBlock = """
            30000; each(x = xs). out(x)@c. out(x)@b. out(x)@c
            30000; for(x = xs) { out(x)@b }
            400;   for(x = xs) { readall(x)@a. out(x)@b }
            """)
    void aLongListIsNotCarriedOnceForEachItem(int count, String loop) throws SQLException {
        work.write("p.klaim", SPACES + "in(!xs:list)@a. " + loop);
        Database second = work.site("b", Database.Kind.SQLITE);
        work.klaim(DRAIN).succeeds();
        second.execute("CREATE TABLE carried AS SELECT 0 AS bytes");
        second.execute(
                "CREATE TRIGGER counts AFTER INSERT ON klaim_journal BEGIN UPDATE carried SET bytes = bytes + length(NEW.payload); END");
        work.put("a", items(count));

        work.klaim(DRAIN).succeeds();

        assertThat("[[" + String.join(",", work.get("b")).replaceAll("[\\[\\]]", "") + "]]")
                .isEqualTo(items(count));
        assertThat(second.number("SELECT bytes FROM carried")).isLessThan(count * 1000L);
    }

    @Test
    void aTurnThatIsCommittedInPartsKeepsTheNextTupleOut() throws Exception {
        Database store = work.store(Database.Kind.SQLITE);
        work.write("p.klaim", SPACES + """
        in(!n)@a. each(i = range(0, n)). if inp(i % 10, !count)@c then out(i % 10, count + 1)@c else out(i % 10, 1)@c. out(n)@b
        | in(!n, "last")@a. readall(_, !counts)@c. out("total", sum(counts))@b
        """);
        work.put("a", "250000", "[0, \"last\"]");

        work.spawn(DRAIN).result().succeeds();

        assertThat(work.get("b")).endsWith("[\"total\",250000]");
        assertThat(store.number("SELECT max(txid) FROM klaim_stream")).isGreaterThan(2);
    }

    @Test
    void anUnrelatedLookUpDoesNotLetALoopPauseBetweenAProbeAndItsWrite() {
        work.write("p.klaim", SPACES + """
proc Work(k, n) { if n > 0 then Work(k, n - 1) else if readp("stop")@b then Nil else out(k)@b }
in(!k)@a. if readp(k)@b then Nil else Work(k, 10001)
""");
        work.put("a", "1", "1");

        work.klaim(DRAIN).succeeds();

        assertThat(work.get("b")).containsExactly("[1]");
    }

    @Test
    void aChangeOfPlanFinishesATurnBeforeTheNextTuple() throws Exception {
        Database store = work.store(Database.Kind.SQLITE);
        work.write("p.klaim", SPACES + "in(!n)@a. for(i = range(0, n)) { if i % 1000 == 0 then out(n, i)@b }");
        work.put("a", "250000", "1");
        work.spawn(DRAIN + "--crash-at 2:240").result().exits(Child.KILLED);
        assertThat(store.count("b")).isBetween(1L, 239L);
        assertThat(work.status().get("ready").asInt()).isEqualTo(1);

        work.klaim(DRAIN + "--no-fuse").succeeds();

        assertThat(work.get("b")).hasSize(251).doesNotHaveDuplicates().endsWith("[1,0]");
    }

    @Test
    void aReadallOfAMillionTuplesIsADeadLetter() throws Exception {
        Database other = work.site("c", Database.Kind.SQLITE);
        work.write(
                "p.klaim", SPACES + "in(!x)@a. if x == \"report\" then readall(!k, !v)@c. out(len(k))@b else out(x)@b");
        work.put("c", "[0, \"abc\"]");
        other.execute(
                "WITH RECURSIVE g (i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM g WHERE i < 1000000) INSERT INTO space_c (tuple) SELECT json_array(i, 'abc') FROM g");
        work.put("a", "\"first\"", "\"report\"", "\"last\"");

        work.spawn(DRAIN).result().exits(3);

        assertThat(work.get("b")).containsExactly("[\"first\"]", "[\"last\"]");
        assertThat(cause()).contains("the setting atomic_memory raises it");
    }

    @ParameterizedTest
    @CsvSource({"399000, 0", "1000000, 3"})
    void aTupleOfManyTinyObjectsIsHandledOrRefused(int objects, int status) throws Exception {
        Database store = work.store(Database.Kind.SQLITE);
        work.write("p.klaim", SPACES + "in(!xs)@a. sleep(0). out(len(xs))@b");
        work.put("a", "[[]]");
        store.execute("INSERT INTO space_a (tuple) VALUES ('[[' || substr(replace(hex(zeroblob(" + objects
                + ")), '00', ',{\"a\":1}'), 2) || ']]')");

        work.spawn(DRAIN).result().exits(status);

        assertThat(work.get("b")).isEqualTo(status == 0 ? List.of("[0]", "[" + objects + "]") : List.of("[0]"));
        assertThat(cause()).contains(status == 0 ? "" : "limit of 1,200,000");
    }

    @ParameterizedTest
    @CsvSource(delimiter = ';', textBlock = """
            POSTGRES; atomic_time = "500ms";  atomic { out(0)@c. for(i = range(0, n)) { for(j = range(0, n)) { try { let(z = 1) } catch(e) { Nil } } } }
            SQLITE;   atomic_memory = "8MiB"; atomic { out(0)@c. for(i = range(0, n)) { for(j = range(0, n)) { out(i, j)@c } } }
            SQLITE;   atomic_time = "500ms";  readall(!x)@c. for(i = range(0, n)) { for(j = range(0, n)) { Nil } }. out(len(x))@c
            """)
    void whatCannotBeCommittedInPartsHasALimit(Database.Kind kind, String setting, String body) {
        work.store(kind);
        work.write("klaim.toml", setting);
        work.write("p.klaim", SPACES + "in(!n)@a. " + body + ". out(n)@b");
        work.put("a", "1000000", "0");

        work.klaim(DRAIN).exits(3);

        assertThat(work.get("b")).containsExactly("[0]");
        assertThat(work.get("c")).containsExactly("[0]");
        assertThat(cause()).contains(setting.replaceFirst(" .*", ""));
    }

    /** The server ends a transaction that has been silent for 20 seconds. */
    @Test
    void anAtomicBlockMayTakeAsLongAsTheSettingAllows() {
        work.store(Database.Kind.POSTGRES);
        work.write("klaim.toml", "atomic_time = '1m'");
        work.write(
                "p.klaim",
                SPACES
                        + "in(!d)@a. atomic { let(t = now()). for(i = range(0, 100000)) { if now() - t < d then let(z = sum(range(0, 100000))) }. out(d)@b }");
        work.put("a", "21000");

        work.klaim(DRAIN).succeeds();

        assertThat(work.get("b")).containsExactly("[21000]");
    }

    @ParameterizedTest
    @ValueSource(strings = {"let(x%d = big + str(%1$d))", "out(big + str(%d))@c"})
    void aTextWithoutLoopsCannotFillTheHeap(String action) throws Exception {
        work.write(
                "p.klaim",
                SPACES + "in(!big)@a. "
                        + IntStream.range(0, 100).mapToObj(action::formatted).collect(Collectors.joining(". "))
                        + ". out(len(big))@b");
        work.put("a", "\"" + "x".repeat(4_000_000) + "\"", "\"y\"");

        work.spawn(DRAIN).result().exits(3);

        assertThat(work.get("b")).containsExactly("[1]");
    }

    @ParameterizedTest
    @EnumSource
    void aLookUpThatMeetsARowPastALimitFails(Database.Kind kind) throws SQLException {
        Database store = work.store(kind);
        work.write("p.klaim", SPACES + "in(!k)@a. if readp(k, _)@c then out(k, \"found\")@b else out(k, \"none\")@b");
        work.put("c", "[1, 1]");
        store.execute("INSERT INTO space_c (tuple) VALUES ('[2, 1e10001]')");
        work.put("a", "1", "2", "3");

        work.klaim(DRAIN).exits(3);

        assertThat(work.get("b")).containsExactly("[1,\"found\"]", "[3,\"none\"]");
        assertThat(cause()).contains("limit of 10,000 digits");
    }
}
