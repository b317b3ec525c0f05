package io.klaimflow.cli;

import static org.assertj.core.api.Assertions.assertThat;

import io.klaimflow.cli.output.ExitStatus;
import java.io.IOException;
import java.nio.file.Files;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.List;
import java.util.stream.Collectors;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

class CaptureTest extends CommandTest {
    private static final String ORDERS =
            "CREATE TABLE orders (id INTEGER PRIMARY KEY, item TEXT, note TEXT); INSERT INTO orders VALUES (1, 'pen', 'x');";
    private static final String LOG =
            "newloc(orders : changes(key id, item)). newloc(log : sql). in(!op, !id, !item)@orders. out(op, id, item)@log";

    private void sql(String script) throws SQLException {
        try (Connection connection = DriverManager.getConnection("jdbc:sqlite:" + folder.resolve("klaim.db"));
                Statement statement = connection.createStatement()) {
            statement.executeUpdate(script);
        }
    }

    private List<String> drain(String program, String space) {
        ok("run", program, "--drain");
        return ok("get", space, "--take").lines().stream()
                .map(line -> line.replaceAll("[\"\\[\\]]", ""))
                .toList();
    }

    @BeforeEach
    void writeProgram() throws IOException {
        write("p.klaim", LOG);
    }

    @Test
    void twoProgramsEachGetEveryChange() throws Exception {
        sql(ORDERS);
        write("q.klaim", LOG.replace("log", "other"));
        assertThat(klaim("run", "p.klaim", "--drain").expect(ExitStatus.FAILED).err())
                .contains("is missing", "klaim capture PROGRAM --install");
        ok("capture", "p.klaim", "--existing");
        ok("capture", "q.klaim", "--install");
        assertThat(ok("capture", "q.klaim", "--install").err()).contains("already");

        sql("UPDATE orders SET item = 'ink'; DELETE FROM orders");

        assertThat(ok("status", "--json").json().get("inboxes").findValuesAsText("tuples"))
                .containsExactly("3", "2");
        assertThat(drain("p.klaim", "log")).containsExactly("insert,1,pen", "update,1,ink", "delete,1,ink");
        assertThat(drain("q.klaim", "other")).containsExactly("update,1,ink", "delete,1,ink");
    }

    @Test
    void aValueInATemplateFiltersAndATypeDoesNot() throws Exception {
        sql(ORDERS);
        write(
                "p.klaim",
                "newloc(orders : changes(key id, item)). newloc(log : sql). in(\"insert\", _, !item:string)@orders. out(item)@log");
        ok("capture", "p.klaim", "--existing");
        sql("UPDATE orders SET item = 'ink'; INSERT INTO orders VALUES (2, NULL, '')");

        klaim("run", "p.klaim", "--drain").expect(ExitStatus.DEAD_LETTERS);

        assertThat(ok("get", "log").lines()).containsExactly("[\"pen\"]");
        assertThat(ok("dead", "list", "--json").json())
                .singleElement()
                .asString()
                .contains("no trigger on orders matches");
    }

    @Test
    void changesThatWaitOrAreHeldGetTheColumnsOfAnEditByName() throws Exception {
        sql(ORDERS);
        write("p.klaim", LOG.replace("out(op", "read(\"open\")@log. out(op"));
        ok("capture", "p.klaim", "--existing");
        sql("UPDATE orders SET item = 'held'");
        ok("run", "p.klaim", "--drain");
        assertThat(ok("status", "--json").json().get("held").asInt()).isEqualTo(1);
        sql("UPDATE orders SET item = 'waits'");
        write(
                "p.klaim",
                "newloc(orders : changes(note, item, key id)). newloc(log : sql). in(!op, !note, !item, !id)@orders. out(op, id, item, note)@log");

        assertThat(klaim("run", "p.klaim", "--drain").expect(ExitStatus.FAILED).err())
                .contains("the column note is listed and not captured", "may have been missed");
        ok("capture", "p.klaim", "--install");
        put("log", "[\"open\"]");

        assertThat(drain("p.klaim", "log"))
                .containsExactly("open", "insert,1,pen", "update,1,held,x", "update,1,waits,x");
    }

    @Test
    void printingChangesNothingAndWhatIsPrintedWorks() throws Exception {
        sql(ORDERS);
        byte[] before = Files.readAllBytes(folder.resolve("klaim.db"));

        String script = ok("capture", "p.klaim").out();

        assertThat(ok("capture", "p.klaim", "--remove", "--print").out())
                .contains("DROP TRIGGER")
                .doesNotContain("CREATE TRIGGER");
        assertThat(folder.resolve("klaim.db")).hasBinaryContent(before);
        sql(script + "INSERT INTO orders VALUES (2, 'ink', '')");
        assertThat(drain("p.klaim", "log")).containsExactly("insert,2,ink");
    }

    @Test
    void aCaptureGoesWithItsDeclarationOrItsProgram() throws Exception {
        sql(ORDERS);
        ok("capture", "p.klaim", "--install");
        write("p.klaim", "newloc(log : sql). Nil");
        assertThat(ok("run", "p.klaim", "--drain").err()).contains("warning: no trigger takes from orders");
        assertThat(ok("capture", "p.klaim", "--install").err()).contains("is removed");
        write("q.klaim", LOG);
        ok("capture", "q.klaim", "--existing");

        ok("remove", "q");

        assertThat(ok("status", "--json").json().get("inboxes").findValuesAsText("program"))
                .containsExactly("p");
        sql("ALTER TABLE orders DROP COLUMN item");
    }

    @Test
    void theFormerFormIsRefusedWithStatementsThatDropItsTriggers() throws Exception {
        // Release 0.1 gave this name to the capture of orders into the space changes.
        String former = "klaim_capture_26fa6f3f2451fb9ecf895e7f";
        sql(ORDERS + "CREATE TRIGGER " + former
                + "_insert AFTER INSERT ON orders BEGIN SELECT RAISE(ABORT, 'still there'); END");

        String message = refused("capture", "orders", "changes", "--install");

        assertThat(message).contains("changes(key id", "klaim capture PROGRAM");
        sql(message.lines().filter(line -> line.strip().startsWith("DROP")).collect(Collectors.joining())
                + "INSERT INTO orders VALUES (2, '', '')");
    }

    @Test
    void aMistakeLeavesNothingBehind() throws Exception {
        assertThat(refused("capture", "p.klaim", "--install")).contains("no database", "--store");
        assertThat(folder.resolve("klaim.db")).doesNotExist();
        sql(ORDERS.replace("orders", "order_s"));
        byte[] before = Files.readAllBytes(folder.resolve("klaim.db"));

        assertThat(klaim("capture", "p.klaim", "--install")
                        .expect(ExitStatus.FAILED)
                        .err())
                .contains("did you mean `order_s`");

        assertThat(folder.resolve("klaim.db")).hasBinaryContent(before);
    }

    @Test
    void verifyTakesChangesAndDeliveries() throws Exception {
        write("p.klaim", "newloc(hooks : webhook). " + LOG + " | in(!id, !body)@hooks. out(id, body)@log");
        write("changes.jsonl", "[\"insert\", 1, \"pen\"]\n[\"delete\", 1, \"pen\"]\n");
        write("hooks.jsonl", "[\"e1\", {}]\n[\"e1\", {}]\n");

        assertThat(ok("verify", "p.klaim", "--load", "orders=changes.jsonl", "--load", "hooks=hooks.jsonl")
                        .out())
                .contains("Nothing was repeated or lost");
        assertThat(refused("verify", "p.klaim", "--load", "orders=hooks.jsonl"))
                .contains("its tuples are (op, id, item)");
    }
}
