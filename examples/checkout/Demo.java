import com.sun.net.httpserver.HttpExchange;
import com.sun.net.httpserver.HttpServer;
import java.io.IOException;
import java.net.InetSocketAddress;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;

/** The world around the program: two databases and an unreliable bank. It runs the command in its arguments. */
public class Demo {
    private final Path folder;
    private final Map<String, String> chargeByKey = new HashMap<>();
    private final Map<String, Integer> attemptsByKey = new HashMap<>();

    private Demo(Path folder) {
        this.folder = folder;
    }

    public static void main(String[] command) throws Exception {
        System.exit(new Demo(Files.createTempDirectory("klaim-checkout")).run(command));
    }

    private int run(String[] command) throws Exception {
        for (String name : List.of("shop", "accounts")) {
            try (Connection database = connect(name)) {
                database.createStatement().executeUpdate(Files.readString(Path.of(name + ".sql")));
            }
        }
        HttpServer bank = HttpServer.create(new InetSocketAddress("127.0.0.1", 0), 0);
        bank.createContext("/cards/", this::answer);
        bank.start();

        ProcessBuilder klaim = new ProcessBuilder(command).inheritIO();
        klaim.environment().put("DEMO_FOLDER", folder.toString());
        klaim.environment()
                .put("BANK_URL", "http://127.0.0.1:" + bank.getAddress().getPort());
        int status = klaim.start().waitFor();
        bank.stop(0);

        System.err.printf(
                "The bank made %d charges in %d attempts. The invoices in %s:%n",
                chargeByKey.size(),
                attemptsByKey.values().stream().mapToInt(Integer::intValue).sum(),
                folder.resolve("accounts.db"));
        try (Connection accounts = connect("accounts")) {
            ResultSet rows = accounts.createStatement()
                    .executeQuery(
                            "SELECT json_array(order_id, customer, amount, charge) FROM invoices ORDER BY order_id");
            while (rows.next()) {
                System.out.println(rows.getString(1));
            }
        }
        return status;
    }

    /** The server calls this from one thread. */
    private void answer(HttpExchange exchange) throws IOException {
        try (exchange) {
            String path = exchange.getRequestURI().getPath();
            String request = new String(exchange.getRequestBody().readAllBytes(), StandardCharsets.UTF_8);
            int order = Integer.parseInt(request.replaceFirst(".*\"order\":\"A-(\\d+)\".*", "$1"));
            String key = exchange.getRequestHeaders().getFirst("Idempotency-Key");
            boolean first = attemptsByKey.merge(key, 1, Integer::sum) == 1;

            if (path.contains("expired")) {
                reply(exchange, 402, "{\"error\": \"the card has expired\"}");
            } else if (path.contains("unreachable") || (first && order % 2 == 0)) {
                reply(exchange, 503, "{\"error\": \"try later\"}");
            } else {
                // Honouring the key is what makes a repeat harmless.
                String charge = chargeByKey.computeIfAbsent(key, unseen -> charge(order));
                boolean replyIsLost = first && order % 3 == 0;
                if (!replyIsLost) {
                    reply(exchange, 201, "{\"charge\": \"" + charge + "\"}");
                }
            }
        }
    }

    private String charge(int order) {
        String charge = "ch-" + order;
        CompletableFuture.delayedExecutor(500, TimeUnit.MILLISECONDS).execute(() -> confirm(charge));
        return charge;
    }

    /** Any program can put a tuple into a space with plain SQL. */
    private void confirm(String charge) {
        try (Connection shop = connect("shop")) {
            PreparedStatement insert =
                    shop.prepareStatement("INSERT INTO space_confirmations (tuple) VALUES (json_array(?, 'settled'))");
            insert.setString(1, charge);
            insert.executeUpdate();
        } catch (SQLException e) {
            System.err.println("The bank could not confirm " + charge + ": " + e.getMessage());
        }
    }

    private static void reply(HttpExchange exchange, int status, String json) throws IOException {
        byte[] body = json.getBytes(StandardCharsets.UTF_8);
        exchange.sendResponseHeaders(status, body.length);
        exchange.getResponseBody().write(body);
    }

    private Connection connect(String name) throws SQLException {
        return DriverManager.getConnection("jdbc:sqlite:" + folder.resolve(name + ".db") + "?busy_timeout=60000");
    }
}
