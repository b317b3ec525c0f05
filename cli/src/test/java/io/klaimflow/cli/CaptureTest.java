package io.klaimflow.cli;

import static org.assertj.core.api.Assertions.assertThat;

import io.klaimflow.cli.commands.ExitStatus;
import java.nio.file.Files;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.SQLException;
import java.sql.Statement;
import org.junit.jupiter.api.Test;

class CaptureTest extends CommandTest {
    private static final String ORDERS =
            "CREATE TABLE orders (id INTEGER PRIMARY KEY, item TEXT); INSERT INTO orders VALUES (1, 'pen')";

    private void sql(String script) throws SQLException {
        try (Connection connection = DriverManager.getConnection("jdbc:sqlite:" + folder.resolve("klaim.db"));
                Statement statement = connection.createStatement()) {
            statement.executeUpdate(script);
        }
    }

    @Test
    void anInstalledCaptureFeedsTheSpace() throws SQLException {
        sql(ORDERS);

        assertThat(ok("capture", "orders", "changes", "--install", "--existing").err())
                .contains("(id, item)");
        sql("UPDATE orders SET item = 'ink'");

        assertThat(ok("get", "changes").lines()).containsExactly("[1,\"pen\"]", "[1,\"ink\"]");
    }

    @Test
    void printingChangesNothingAndWhatIsPrintedWorks() throws Exception {
        sql(ORDERS);
        byte[] before = Files.readAllBytes(folder.resolve("klaim.db"));

        String script = ok("capture", "orders", "changes").out();
        assertThat(folder.resolve("klaim.db")).hasBinaryContent(before);
        sql(script + "INSERT INTO orders VALUES (2, 'ink')");

        put("changes", "");
        assertThat(ok("get", "changes").lines()).containsExactly("[2,\"ink\"]");
    }

    @Test
    void aMistakeLeavesNothingBehind() throws Exception {
        assertThat(refused("capture", "orders", "changes", "--install")).contains("no database", "--store");
        assertThat(folder).isEmptyDirectory();

        sql(ORDERS);
        byte[] before = Files.readAllBytes(folder.resolve("klaim.db"));
        assertThat(klaim("capture", "order", "changes", "--install")
                        .expect(ExitStatus.FAILED)
                        .err())
                .contains("did you mean `orders`");
        assertThat(refused("capture", "orders", "~changes", "--install")).contains("cannot name a locality");
        assertThat(folder.resolve("klaim.db")).hasBinaryContent(before);
    }
}
