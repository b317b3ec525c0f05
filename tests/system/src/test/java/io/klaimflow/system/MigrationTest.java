package io.klaimflow.system;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.klaimflow.system.harness.Database;
import io.klaimflow.system.harness.Json;
import io.klaimflow.system.harness.Result;
import io.klaimflow.system.harness.SystemTest;
import io.klaimflow.system.harness.Workspace;
import io.klaimflow.testkit.WebServer;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.concurrent.CompletableFuture;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** The stores in {@code format-1} were made by that format's release, with work of every kind in flight; see {@code make} there. */
@SystemTest
class MigrationTest {
    private static final Path FOLDER = Path.of("src/test/resources/format-1");

    /** The first statement of each kind of transaction that a run of format 1 makes. */
    private static final List<String> OLD_STATEMENTS = List.of(
            "SELECT plan_id FROM klaim_stream",
            "SELECT origin FROM klaim_progress",
            "UPDATE klaim_call SET due_ms = 0 WHERE lease = 1",
            "SELECT stage FROM klaim_meter",
            "SELECT notable FROM klaim_attempt",
            "SELECT carried FROM klaim_ready");

    private final Workspace work;
    private Database main;
    private Database far;

    MigrationTest(Workspace work) {
        this.work = work;
    }

    private void load(Database.Kind kind) throws IOException, SQLException {
        main = work.store(kind);
        far = work.site("far", kind);
        String prefix = kind.name().toLowerCase(Locale.ROOT);
        main.executeScript(Files.readString(FOLDER.resolve(prefix + "-main.sql")));
        far.executeScript(Files.readString(FOLDER.resolve(prefix + "-far.sql")));
        work.write("shop.klaim", Files.readString(FOLDER.resolve("shop.klaim")));
    }

    @ParameterizedTest
    @EnumSource
    void workInFlightEndsWithEveryResultOnce(Database.Kind kind) throws Exception {
        load(kind);
        assertThat(far.number("SELECT count(*) FROM klaim_progress WHERE done > 0 AND done < total"))
                .as("batches that are half done")
                .isEqualTo(1);
        List<String> keys = new ArrayList<>();
        for (String table : List.of("call", "ready", "dead")) {
            main.column("SELECT carried FROM klaim_" + table + " WHERE carried LIKE '[\"%'")
                    .forEach(call -> keys.add(Json.parse(call).get(0).asText()));
        }
        main.execute("INSERT INTO space_payments (tuple) VALUES ('[1, 10]')");

        try (WebServer billing = new WebServer(request -> WebServer.Response.of(200, request.body()))) {
            String run = "run shop.klaim --drain --advance 3650d --site billing=" + billing.url();
            work.klaim(run).succeeds();
            main.execute("INSERT INTO space_payments (tuple) VALUES ('[2, 20]')");
            work.get("questions")
                    .forEach(question -> work.put(Json.parse(question).get(1).asText(), "\"yes\""));
            work.klaim("dead retry --all").succeeds();
            work.klaim(run).exits(3);

            assertThat(billing.requests().stream().map(WebServer.Request::key))
                    .hasSize(3)
                    .containsExactlyInAnyOrderElementsOf(keys);
        }
        assertThat(work.get("done"))
                .containsExactlyInAnyOrder(
                        "[\"started\"]",
                        "[\"paid\",1,10]",
                        "[\"paid\",2,20]",
                        "[\"woke\",1]",
                        "[\"answered\",1,\"yes\",\"note\"]",
                        "[\"charged\",\"declined\"]",
                        "[\"charged\",\"retried\"]",
                        "[\"charged\",\"hanging\"]",
                        "[\"child\",100000]",
                        "[\"child\",100001]",
                        "[\"moved\",1]",
                        "[\"moved\",2]",
                        "[\"moved\",3]",
                        "[\"moved\",4]",
                        "[\"moved\",5]");
        assertThat(work.get("far")).containsExactly("[1]", "[2]", "[3]", "[4]", "[5]");
        assertThat(work.klaim("dead list --json").json().findValuesAsText("cause"))
                .singleElement()
                .asString()
                .contains("division by zero");
        assertThat(work.status().get("waiting").asInt()).isZero();
    }

    @Test
    void whatAnOldBatchStartsByEvalRuns() throws Exception {
        work.store(Database.Kind.SQLITE).executeScript(Files.readString(FOLDER.resolve("spawn-main.sql")));
        work.site("far", Database.Kind.SQLITE).executeScript(Files.readString(FOLDER.resolve("spawn-far.sql")));
        work.write("spawn.klaim", Files.readString(FOLDER.resolve("spawn.klaim")));

        work.klaim("run spawn.klaim --drain").succeeds();

        assertThat(work.get("far")).hasSize(9).doesNotHaveDuplicates();
    }

    @ParameterizedTest
    @EnumSource
    void commandsThatOnlyReadSayWhatMigrates(Database.Kind kind) throws Exception {
        load(kind);

        for (String command : List.of("status", "get done", "waiting", "dead list")) {
            assertThat(work.klaim(command).exits(1).err()).contains("format 1", "`klaim run`");
        }

        assertThat(main.number("SELECT format FROM klaim_store")).isEqualTo(1);
        work.klaim("pause shop").succeeds();
        assertThat(work.status().get("waiting").asInt()).isEqualTo(4);
    }

    @ParameterizedTest
    @EnumSource
    void aRunOfTheOlderReleaseCanWriteNothingAfterwards(Database.Kind kind) throws Exception {
        load(kind);
        for (String sql : OLD_STATEMENTS) {
            main.execute(sql);
        }

        work.put("orders", "3");

        OLD_STATEMENTS.forEach(
                sql -> assertThatThrownBy(() -> main.execute(sql)).as(sql).isInstanceOf(SQLException.class));
    }

    @ParameterizedTest
    @EnumSource
    void aMigrationThatFailsAtItsEndLeavesNoTrace(Database.Kind kind) throws Exception {
        load(kind);
        List<String> before = columns(main, kind);
        main.execute(
                kind == Database.Kind.SQLITE
                        ? "CREATE TRIGGER fails BEFORE UPDATE ON klaim_store BEGIN SELECT RAISE(ABORT, 'no'); END"
                        : "ALTER TABLE klaim_store ADD CONSTRAINT fails CHECK (format = 1)");

        work.klaim("put orders --tuple 3").exits(1);

        assertThat(columns(main, kind)).isEqualTo(before);
    }

    @ParameterizedTest
    @EnumSource
    void manyCopiesMigrateOnceToTheLayoutOfANewStore(Database.Kind kind) throws Exception {
        load(kind);
        if (kind == Database.Kind.SQLITE) {
            main.execute("CREATE VIEW broken AS SELECT * FROM nowhere");
        }

        List<CompletableFuture<Result>> puts = Stream.generate(() -> work.background("put orders --tuple 3"))
                .limit(4)
                .toList();
        int inserts = 0;
        for (; inserts == 0 || !puts.stream().allMatch(CompletableFuture::isDone); inserts++) {
            main.execute("INSERT INTO space_payments (tuple) VALUES ('[9, 9]')");
        }

        puts.forEach(put -> put.join().succeeds());
        assertThat(main.count("orders")).isEqualTo(4);
        assertThat(main.count("payments")).isEqualTo(inserts);
        Database fresh = work.site("other", kind);
        work.put("other", "1");
        assertThat(columns(main, kind)).isEqualTo(columns(fresh, kind));
    }

    @Test
    void aWriterOfSeveralSpacesIsNoVictimOfTheMigration() throws Exception {
        load(Database.Kind.POSTGRES);

        main.writeAround(
                        () -> work.background("put orders --tuple 3"),
                        "INSERT INTO space_orders (tuple) VALUES ('[9]')",
                        "INSERT INTO space_done (tuple) VALUES ('[9]')")
                .succeeds();

        assertThat(work.get("orders")).containsExactly("[9]", "[3]");
    }

    private static List<String> columns(Database database, Database.Kind kind) throws SQLException {
        String ours = " LIKE 'klaim%' ORDER BY 1";
        return database.column(
                kind == Database.Kind.SQLITE
                        ? "SELECT t.name || ' ' || c.name || ' ' || c.type || c.\"notnull\" FROM sqlite_master t, pragma_table_info(t.name) c WHERE t.type = 'table' AND t.name"
                                + ours
                        : "SELECT concat_ws(' ', name, column_name, data_type, collation_name, is_nullable) FROM (SELECT table_name AS name, * FROM information_schema.columns) t WHERE name"
                                + ours);
    }
}
