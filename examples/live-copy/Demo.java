import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;

/** The world around the program: a shop that changes its orders with plain SQL while the copy runs. */
public class Demo {
    private static final String ORDERS = "(id INTEGER PRIMARY KEY, item TEXT, amount NUMERIC(10, 2), placed TIMESTAMP)";
    private static final String ROWS = "SELECT json_array(id, item, amount, placed) FROM %s ORDER BY id";

    private static final List<String> CHANGES = List.of(
            "INSERT INTO orders VALUES (3, 'lamp', 40, '2026-03-02T09:10:00Z'), (4, 'desk', 250, '2026-03-02T10:45:00Z')",
            "UPDATE orders SET amount = 12.5 WHERE id = 1",
            "UPDATE orders SET id = 5, placed = '2026-03-02T09:55:00Z' WHERE id = 2",
            "DELETE FROM orders WHERE id = 4");

    public static void main(String[] flags) throws Exception {
        Path folder = Files.createTempDirectory("klaim-live-copy");
        try (Connection shop = connect(folder, "shop");
                Connection reports = connect(folder, "reports")) {
            shop.createStatement().executeUpdate("CREATE TABLE orders " + ORDERS
                    + "; INSERT INTO orders VALUES (1, 'pen', 2.5, '2026-03-02T08:15:00Z'), (2, 'ink', 7.25, '2026-03-02T08:40:00Z')");
            reports.createStatement().executeUpdate("CREATE TABLE copy " + ORDERS
                    + "; CREATE TABLE hourly (hour TEXT PRIMARY KEY, orders INTEGER, amount NUMERIC(10, 2))");
            if (klaim(folder, "capture", "--existing").waitFor() != 0) {
                System.exit(1);
            }
            Process run = klaim(folder, "run", flags);
            for (String change : CHANGES) {
                System.err.println("The shop runs: " + change);
                shop.createStatement().executeUpdate(change);
                while (!rows(reports, ROWS.formatted("copy")).equals(rows(shop, ROWS.formatted("orders")))) {
                    if (!run.isAlive()) {
                        System.exit(1);
                    }
                    Thread.sleep(20);
                }
            }
            run.destroy();
            run.waitFor();
            System.err.println("The copy and the hours in " + folder.resolve("reports.db") + ":");
            rows(reports, ROWS.formatted("copy")).forEach(System.out::println);
            rows(reports, "SELECT json_array(hour, orders, amount) FROM hourly ORDER BY hour").forEach(System.out::println);
        }
    }

    private static Process klaim(Path folder, String command, String... flags) throws Exception {
        ProcessBuilder klaim = new ProcessBuilder("../../klaim", command, "live-copy.klaim").inheritIO();
        klaim.command().addAll(List.of(flags));
        klaim.environment().put("DEMO_FOLDER", folder.toString());
        return klaim.start();
    }

    private static List<String> rows(Connection database, String query) throws SQLException {
        List<String> rows = new ArrayList<>();
        try (ResultSet result = database.createStatement().executeQuery(query)) {
            while (result.next()) {
                rows.add(result.getString(1));
            }
        }
        return rows;
    }

    private static Connection connect(Path folder, String name) throws SQLException {
        return DriverManager.getConnection("jdbc:sqlite:" + folder.resolve(name + ".db") + "?busy_timeout=60000&journal_mode=WAL");
    }
}
