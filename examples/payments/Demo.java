import static java.nio.charset.StandardCharsets.UTF_8;

import com.sun.net.httpserver.HttpExchange;
import com.sun.net.httpserver.HttpServer;
import java.io.IOException;
import java.net.HttpURLConnection;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.ServerSocket;
import java.net.URI;
import java.net.URLDecoder;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.GeneralSecurityException;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Base64;
import java.util.HashMap;
import java.util.HashSet;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.UUID;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.TimeUnit;
import javax.crypto.Mac;
import javax.crypto.spec.SecretKeySpec;

/** The world around the program: a payment provider and two customers, on loopback. It runs the command in its arguments. */
public class Demo {
    private static final int CARD_LIMIT = 100_000;

    private final String eventsSecret = "whsec_" + UUID.randomUUID();
    private final byte[] customersKey = UUID.randomUUID().toString().getBytes(UTF_8);
    private final String eventsUrl;
    private final CountDownLatch untold;
    private final Map<String, String> chargeByKey = new HashMap<>();
    private final Set<String> refusedOnce = new HashSet<>();
    private final Set<String> heardIds = new HashSet<>();
    private final Map<String, List<String>> heard = new TreeMap<>();

    private Demo() throws IOException {
        untold = new CountDownLatch(Files.readAllLines(Path.of("orders.csv")).size() - 1);
        try (ServerSocket free = new ServerSocket(0, 1, InetAddress.getLoopbackAddress())) {
            eventsUrl = "http://127.0.0.1:" + free.getLocalPort() + "/events";
        }
    }

    public static void main(String[] command) throws Exception {
        System.exit(new Demo().run(command));
    }

    private int run(String[] command) throws Exception {
        HttpServer world = HttpServer.create(new InetSocketAddress("127.0.0.1", 0), 0);
        world.createContext("/charges", this::charge);
        world.createContext("/customers/", this::hear);
        world.start();
        ProcessBuilder klaim = new ProcessBuilder(command).inheritIO();
        klaim.environment().putAll(Map.of(
                "DEMO_FOLDER", Files.createTempDirectory("klaim-payments").toString(),
                "DEMO_URL", "http://127.0.0.1:" + world.getAddress().getPort(),
                "EVENTS_URL", eventsUrl,
                "EVENTS_SECRET", eventsSecret,
                "CUSTOMERS_SECRET", "whsec_" + Base64.getEncoder().encodeToString(customersKey)));
        Process run = klaim.start();
        while (!untold.await(100, TimeUnit.MILLISECONDS)) {
            if (!run.isAlive()) {
                return 1;
            }
        }
        run.destroy();
        int status = run.waitFor();
        world.stop(0);
        System.err.println("The provider made " + chargeByKey.size() + " charges. What each customer heard, in order:");
        heard.values().forEach(events -> events.forEach(System.out::println));
        return status;
    }

    /** The server calls this and {@link #hear} from one thread. */
    private void charge(HttpExchange exchange) throws IOException {
        try (exchange) {
            String form = URLDecoder.decode(new String(exchange.getRequestBody().readAllBytes(), UTF_8), UTF_8);
            int cents = Integer.parseInt(form.replaceFirst(".*amount=(\\d+).*", "$1"));
            String order = form.replaceFirst(".*metadata\\[order]=([^&]+).*", "$1");
            String id = chargeByKey.computeIfAbsent(exchange.getRequestHeaders().getFirst("Idempotency-Key"), key -> "ch_" + order);
            String event = "{\"id\": \"evt_%s\", \"type\": \"charge.%s\", \"data\": {\"object\": {\"id\": \"%s\"}}}"
                    .formatted(order, cents > CARD_LIMIT ? "failed" : "succeeded", id);
            // Like a real provider, it may deliver an event twice.
            CompletableFuture.runAsync(() -> deliver(event)).thenRun(() -> deliver(event));
            byte[] reply = ("{\"id\": \"" + id + "\"}").getBytes(UTF_8);
            exchange.sendResponseHeaders(200, reply.length);
            exchange.getResponseBody().write(reply);
        }
    }

    private void deliver(String event) {
        long time = Instant.now().getEpochSecond();
        try {
            HttpURLConnection request = (HttpURLConnection) URI.create(eventsUrl).toURL().openConnection();
            request.setDoOutput(true);
            request.setRequestProperty("Content-Type", "application/json");
            request.setRequestProperty("Stripe-Signature", "t=" + time + ",v1=" + HexFormat.of().formatHex(hmac(eventsSecret.getBytes(UTF_8), time + "." + event)));
            request.getOutputStream().write(event.getBytes(UTF_8));
            request.getInputStream().close();
        } catch (IOException notAccepted) {
            CompletableFuture.delayedExecutor(200, TimeUnit.MILLISECONDS).execute(() -> deliver(event));
        }
    }

    /** A customer checks the signature. Each is down for its first webhook, which the later ones must not overtake. */
    private void hear(HttpExchange exchange) throws IOException {
        try (exchange) {
            String customer = exchange.getRequestURI().getPath();
            String body = new String(exchange.getRequestBody().readAllBytes(), UTF_8);
            String id = exchange.getRequestHeaders().getFirst("webhook-id");
            String signed = id + "." + exchange.getRequestHeaders().getFirst("webhook-timestamp") + "." + body;
            String signature = "v1," + Base64.getEncoder().encodeToString(hmac(customersKey, signed));
            int status = !signature.equals(exchange.getRequestHeaders().getFirst("webhook-signature")) ? 401 : refusedOnce.add(customer) ? 503 : 204;
            exchange.sendResponseHeaders(status, -1);
            if (status == 204 && heardIds.add(id)) {
                heard.computeIfAbsent(customer, unseen -> new ArrayList<>()).add(body);
                untold.countDown();
            }
        }
    }

    private static byte[] hmac(byte[] key, String text) {
        try {
            Mac mac = Mac.getInstance("HmacSHA256");
            mac.init(new SecretKeySpec(key, "HmacSHA256"));
            return mac.doFinal(text.getBytes(UTF_8));
        } catch (GeneralSecurityException e) {
            throw new IllegalStateException(e);
        }
    }
}
