package io.klaimflow.system.production;

import static org.assertj.core.api.Assertions.assertThat;

import io.klaimflow.system.harness.Child;
import io.klaimflow.system.harness.Database;
import io.klaimflow.system.harness.FirstField;
import io.klaimflow.system.harness.PgBouncer;
import io.klaimflow.system.harness.Result;
import io.klaimflow.system.harness.SystemTest;
import io.klaimflow.system.harness.Workspace;
import io.klaimflow.testkit.Postgres;
import java.io.IOException;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/** It needs {@code pgbouncer} on the PATH, and so runs only in the Maven profile {@code pooler}. */
@SystemTest
@Tag("pooler")
class PoolerTest {
    private final Workspace work;
    private final PgBouncer pooler;

    PoolerTest(Workspace work) throws IOException, InterruptedException {
        this.work = work;
        pooler = new PgBouncer(Postgres.shared(), work.folder());
    }

    @AfterEach
    void stopPooler() {
        pooler.close();
    }

    @Test
    void twoCopiesWorkThroughItWithAPlainUrl() throws Exception {
        Database shop = work.store(pooler.newDatabase());
        Database books = work.site("totals", pooler.newDatabase());
        books.execute(
                "CREATE TABLE totals (k integer PRIMARY KEY, n integer); INSERT INTO totals SELECT generate_series(0, 9), 0");
        work.write("p.klaim", """
                newloc(orders : sql). newloc(payments : sql). newloc(totals : table(key k, n)).
                in(!id)@orders by(id % 10). in(id)@payments. read(id % 10, !n)@totals. out(id % 10, n + 1)@totals""");
        work.put("orders", IntStream.range(0, 300).mapToObj(Integer::toString));
        work.put("payments", IntStream.range(0, 150).mapToObj(Integer::toString));
        Child killed = work.spawn("run p.klaim --batch 10");
        Child other = work.spawn("run p.klaim --batch 10");
        killed.runsUntil("some are counted", () -> books.number("SELECT sum(n) FROM totals") >= 50);
        killed.kill();

        work.put("payments", IntStream.range(150, 300).mapToObj(Integer::toString));

        other.runsUntil("all are counted", () -> books.number("SELECT sum(n) FROM totals") >= 300);
        assertThat(other.terminate().succeeds().err()).doesNotContain("trying again");
        assertThat(books.column("SELECT n FROM totals")).containsOnly("30");
        assertThat(shop.count("payments")).isZero();
    }

    @Test
    void aSchemaIsKeptThoughTheServerConnectionsAreShared() throws Exception {
        Database database = pooler.newDatabase();
        database.execute("CREATE SCHEMA k");
        work.store(Database.on(Postgres.shared(), database.url() + "?schema=k"));
        FirstField.write(work);
        FirstField.putNumbers(work, 0, 100);

        work.klaim(FirstField.DRAIN + "--batch 3").succeeds();

        assertThat(database.number("SELECT count(*) FROM k.space_s1")).isEqualTo(100);
        assertThat(work.klaim("get s1 --format jsonl").lines()).hasSize(100);
    }

    @Test
    void aWrongPasswordIsOneMessageAndNoOutage() {
        FirstField.write(work);

        Result result = work.klaim(
                FirstField.DRAIN, "--store", pooler.newDatabase().url().replace("right", "wrong"));

        assertThat(result.exits(1).messages()).singleElement().asString().contains("password authentication failed");
    }
}
