package io.klaimflow.system.production;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import io.klaimflow.system.harness.Child;
import io.klaimflow.system.harness.Database;
import io.klaimflow.system.harness.Database.Kind;
import io.klaimflow.system.harness.FirstField;
import io.klaimflow.system.harness.Scale;
import io.klaimflow.system.harness.Slow;
import io.klaimflow.system.harness.SystemTest;
import io.klaimflow.system.harness.Workspace;
import io.klaimflow.testkit.Postgres;
import java.sql.Connection;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedClass;
import org.junit.jupiter.params.provider.EnumSource;

/** {@code klaim programs}, {@code klaim remove}, and what edits leave behind. */
@SystemTest
@ParameterizedClass
@EnumSource(Kind.class)
class ProgramsTest {
    private static final String SPACES = "newloc(a : sql). newloc(b : sql). newloc(c : sql).\n";
    private static final String WAITER = SPACES + "in(!n)@a. in(n)@b. out(8 / n)@c";

    private final Kind kind;
    private final Workspace work;
    private final Database home;

    ProgramsTest(Kind kind, Workspace work) {
        this.kind = kind;
        this.work = work;
        home = work.store(kind);
    }

    private JsonNode program() {
        JsonNode all = work.klaim("programs --json").succeeds().json();
        assertThat(all).hasSize(1);
        return all.get(0);
    }

    private String state() {
        return program().required("state").asText();
    }

    /** Tables, indexes and triggers. */
    private List<String> objects(Database store) throws SQLException {
        return store.column(
                kind == Kind.SQLITE
                        ? "SELECT type || ' ' || name FROM sqlite_master"
                        : "SELECT CASE relkind WHEN 'r' THEN 'table ' ELSE 'other ' END || relname FROM pg_class"
                                + " WHERE relnamespace = 'public'::regnamespace UNION ALL SELECT 'trigger ' || tgname FROM pg_trigger");
    }

    /** Of those of Klaimflow's tables that have any. */
    private Map<String, Long> rows(Database store) throws SQLException {
        Map<String, Long> rows = new TreeMap<>();
        for (String object : objects(store)) {
            if (object.startsWith("table klaim_")) {
                String table = object.substring("table ".length());
                rows.put(table, store.number("SELECT count(*) FROM " + table));
            }
        }
        rows.values().removeIf(count -> count == 0);
        return rows;
    }

    @Test
    void itsStateFollowsItsCopies() throws Exception {
        work.put("a", "[0]", "[1]");
        work.put("b", "[0]");
        work.klaim("run --drain " + work.write("p.klaim", WAITER)).exits(3);
        assertThat(program().toString())
                .contains(
                        "\"name\":\"p\",\"state\":\"stopped\",\"reason\":null",
                        "\"copies\":[]",
                        "\"waiting\":1",
                        "\"dead\":1");

        Child one = work.spawn("run p.klaim");
        Child other = work.spawn("run p.klaim");
        one.runsUntil("both are listed", () -> program().required("copies").size() == 2);
        assertThat(state()).isEqualTo("running");
        assertThat(work.klaim("programs").out())
                .containsPattern("p +running +" + program().get("text").asText() + " +2 ");
        work.klaim("pause p").succeeds();
        assertThat(state()).isEqualTo("paused");
        work.klaim("resume p").succeeds();

        one.terminate();
        assertThat(program().required("copies")).hasSize(1);
        other.kill();
        home.ageHeartbeats();
        assertThat(state()).isEqualTo("stopped");
        assertThat(program().required("reason").asText()).contains("has been silent since");
    }

    @Test
    void aRunThatFailedSaysWhy() throws Exception {
        work.klaim("run --drain " + work.write("p.klaim", WAITER)).succeeds();
        Child run = work.spawn("run p.klaim");
        work.put("a", "[1]");
        run.runsUntil("it has taken the tuple", () -> home.count("a") == 0);

        home.execute("DROP TABLE space_a");

        run.result().exits(1);
        assertThat(state()).isEqualTo("stopped");
        assertThat(program().required("reason").asText()).contains("space_a");
    }

    @Test
    @Slow
    void aRunWhoseOtherStoreIsDownIsStuckUntilThatIsBack() throws Exception {
        try (Postgres server = Postgres.start(false)) {
            Database far = work.site("s1", Database.on(server));
            FirstField.install(work);
            Child run = work.spawn(FirstField.RUN);
            FirstField.putNumbers(work, 0, 1);
            run.runsUntil("it has moved a tuple", () -> far.count("s1") == 1);

            server.crash();
            home.execute("INSERT INTO space_main (tuple) VALUES ('[1, 1]')");

            run.runsUntil("it is stuck", () -> state().equals("stuck"));
            assertThat(program().required("reason").asText()).contains(far.name());
            server.restart();
            run.runsUntil("it runs again", () -> state().equals("running"));
            FirstField.assertMovedInOrder(work, 2);
        }
    }

    @Test
    void aProgramThatIsGoneIsPointedOutAndRemovedWithItsWatch() throws Exception {
        work.klaim("run --drain " + work.write("p.klaim", WAITER)).succeeds();
        try (Connection connection = home.connect();
                Statement statement = connection.createStatement()) {
            connection.setAutoCommit(false);
            for (int n = 0; n < 1000; n++) {
                statement.execute("INSERT INTO space_b (tuple) VALUES ('[1]')");
            }
            connection.commit();
        }
        // SQLite notes no insert while nobody waits.
        assertThat(work.klaim("status").err().contains("klaim remove p")).isEqualTo(kind == Kind.POSTGRES);
        assertThat(home.number("SELECT count(*) FROM klaim_arrival")).isEqualTo(kind == Kind.POSTGRES ? 1000 : 0);

        work.klaim("remove p").succeeds();

        work.put("b", "[1]");
        assertThat(rows(home)).containsOnlyKeys("klaim_store", "klaim_space");
        assertThat(home.count("b")).isEqualTo(1001);
        assertThat(work.klaim("programs --json").json()).isEmpty();
        assertThat(work.klaim("remove p").exits(2).err()).contains("no program called 'p'");
    }

    @Test
    void removalIsRefusedWhileItRunsOrHasInstancesUnlessForced() throws Exception {
        work.put("a", "[1]");
        work.klaim("run --drain " + work.write("p.klaim", WAITER)).succeeds();
        assertThat(work.klaim("remove p").exits(2).err()).contains("still has instances", "--force");
        Child run = work.spawn("run p.klaim");
        work.put("b", "[1]");
        run.runsUntil("the instance has ended", () -> home.count("c") == 1);
        assertThat(work.klaim("remove p").exits(2).err()).contains("is running", "--force");
        work.put("a", "[2]");
        run.runsUntil("another waits", () -> home.count("a") == 0);

        assertThat(work.klaim("remove p --force").succeeds().err()).contains("gave up its work: 1 waiting");

        assertThat(run.result().exits(1).err()).contains("removed");
        assertThat(rows(home)).containsOnlyKeys("klaim_store", "klaim_space");
        assertThat(work.get("c")).containsExactly("[8]");
    }

    @Test
    void aForcedRemovalInMidBatchLeavesNothingAndTheProgramCanStartAnew() throws Exception {
        Database far = work.site("s1", kind);
        FirstField.write(work);
        work.put("main", IntStream.range(0, 5).mapToObj(n -> "[\"" + "x".repeat(5000) + n + "\", 0]"));
        work.spawn(FirstField.DRAIN + "--checkpoint tuple --crash-at 4:3")
                .result()
                .exits(Child.KILLED);

        work.klaim("remove first-field --force").succeeds();

        assertThat(rows(home)).containsOnlyKeys("klaim_store", "klaim_space");
        assertThat(rows(far)).containsOnlyKeys("klaim_store", "klaim_space");
        FirstField.putNumbers(work, 0, 1);
        work.klaim(FirstField.DRAIN).succeeds();
        assertThat(far.count("s1")).isEqualTo(3);
    }

    @Test
    void anIndexStaysWhileAnotherProgramNeedsIt() throws Exception {
        work.klaim("run --drain " + work.write("p.klaim", WAITER)).succeeds();
        List<String> needed = objects(home);
        work.klaim("run --drain --new " + work.write("q.klaim", WAITER)).succeeds();

        work.klaim("remove q").succeeds();

        assertThat(objects(home)).containsExactlyInAnyOrderElementsOf(needed);
    }

    @Test
    @Slow
    void manyEditsLeaveNoMoreThanTwoAndRemovalLeavesOnlyTheSpaces() throws Exception {
        Database far = work.site("c", kind);
        Map<Database, List<String>> bare = new HashMap<>();
        work.put("a", "[0]");
        work.put("b", "[0]");
        work.put("c", "[0]");
        bare.put(home, objects(home));
        bare.put(far, objects(far));
        List<Object> early = List.of();
        int edits = Scale.of(20, 50);
        for (int edit = 1; edit <= edits; edit++) {
            // Each has a trigger, an index and a watch of another shape than the one before.
            String rest = ", _".repeat(edit % 5 + 1);
            String fields = ", 0".repeat(edit % 5 + 1);
            work.write(
                    "p.klaim",
                    SPACES + "in(!n, %d%s)@a by(n). out(n%s)@c. in(n%2$s)@c. out(n)@c".formatted(edit, rest, fields));
            work.put("a", "[\"" + "x".repeat(5000) + "\", " + edit + fields + "]");
            work.klaim("run p.klaim --drain").succeeds();
            if (edit % 5 == 0) {
                List<Object> size = List.of(objects(home).size(), objects(far).size(), bounded(home), bounded(far));
                assertThat(size).as("after edit %d", edit).isEqualTo(edit == 5 ? size : early);
                early = size;
            }
        }

        work.klaim("remove p").succeeds();

        for (Database store : List.of(home, far)) {
            assertThat(objects(store)).containsExactlyInAnyOrderElementsOf(bare.get(store));
            assertThat(rows(store)).containsOnlyKeys("klaim_store", "klaim_space");
        }
        assertThat(far.count("c")).isEqualTo(edits + 1);
    }

    /** A text's id is kept for good, and totals and counts of commits go by their age. */
    private Map<String, Long> bounded(Database store) throws SQLException {
        Map<String, Long> rows = rows(store);
        rows.keySet().removeAll(Set.of("klaim_version", "klaim_commit", "klaim_meter", "klaim_attempt"));
        return rows;
    }
}
