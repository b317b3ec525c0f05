package io.klaimflow.system.outside;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.klaimflow.connectors.StandardWebhooks;
import io.klaimflow.system.harness.Child;
import io.klaimflow.system.harness.Database;
import io.klaimflow.system.harness.Scale;
import io.klaimflow.system.harness.Slow;
import io.klaimflow.system.harness.SystemTest;
import io.klaimflow.system.harness.Workspace;
import java.io.IOException;
import java.io.InputStream;
import java.net.HttpURLConnection;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.net.URI;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

/** Deliveries to a listener on loopback. */
@SystemTest
class WebhookTest {
    private static final String SECRET = "whsec_dGhlIHNlY3JldCBvZiB0aGlzIHRlc3Q=";
    private static final String JSON = "application/json";
    private static final int DELIVERIES = Scale.of(4000, 10_000);
    private static final int SENDERS = 16;

    private final Workspace work;
    private final int port;

    WebhookTest(Workspace work) throws IOException {
        this.work = work;
        try (ServerSocket free = new ServerSocket(0, 1, InetAddress.getLoopbackAddress())) {
            port = free.getLocalPort();
        }
        work.write("p.klaim", "newloc(hooks : webhook). newloc(seen : sql). in(!id, !body)@hooks. out(id, body)@seen");
        configure("verify = { scheme = \"standard\", secret = [\"b2xk\", \"" + SECRET + "\"] }");
    }

    private void configure(String settings) {
        work.write("klaim.toml", "[sites.hooks]\nurl = \"http://127.0.0.1:" + port + "/in\"\n" + settings + "\n");
    }

    private Child listening(String command) throws Exception {
        Child child = work.spawn(command);
        child.runsUntil("it listens", () -> child.err().contains("hooks is listening"));
        return child;
    }

    private int send(String id, String type, String body) throws IOException {
        return send("/in", SECRET, id, Instant.now(), type, body);
    }

    private int send(String path, String secret, String id, Instant at, String type, String body) throws IOException {
        byte[] bytes = body.getBytes(UTF_8);
        String time = String.valueOf(at.getEpochSecond());
        HttpURLConnection request = (HttpURLConnection)
                URI.create("http://127.0.0.1:" + port + path).toURL().openConnection();
        request.setDoOutput(true);
        request.setRequestProperty("Content-Type", type);
        request.setRequestProperty(StandardWebhooks.ID, id);
        request.setRequestProperty(StandardWebhooks.TIMESTAMP, time);
        request.setRequestProperty(
                StandardWebhooks.SIGNATURE,
                StandardWebhooks.signature(StandardWebhooks.key(secret).orElseThrow(), id, time, bytes));
        request.getOutputStream().write(bytes);
        int status = request.getResponseCode();
        try (InputStream answer = status == 200 ? request.getInputStream() : request.getErrorStream()) {
            answer.readAllBytes();
        }
        return status;
    }

    @Test
    void onlyTrueDeliveriesStartInstancesAndNoOtherHoldsThemUp() throws Exception {
        Child listener = listening("listen p.klaim");
        List<Socket> slow = new ArrayList<>();
        try {
            for (int i = 0; i < 600; i++) {
                Socket socket = new Socket(InetAddress.getLoopbackAddress(), port);
                slow.add(socket);
                // Together they are over the limits on both requests and memory.
                String begun = i % 10 == 0
                        ? "POST /in HTTP/1.1\r\nContent-Length: 1048576\r\n\r\n" + " ".repeat(1_000_000)
                        : i % 2 == 0 ? "POST /in HTT" : "POST /in HTTP/1.1\r\nContent-Length: 9\r\n\r\n{";
                socket.getOutputStream().write(begun.getBytes(UTF_8));
            }

            assertThat(send("a", JSON, "{\"n\": 1}")).isEqualTo(200);
            assertThat(send("a", JSON, "{\"n\": 2}")).isEqualTo(200);
            assertThat(send("form", "application/x-www-form-urlencoded", "a[b]=%C3%A6+1"))
                    .isEqualTo(200);
            assertThat(send("text", "text/plain", "12")).isEqualTo(200);
            assertThat(send("/in", "b3RoZXI=", "forged", Instant.now(), JSON, "{}"))
                    .isEqualTo(401);
            assertThat(send("/in", SECRET, "stale", Instant.now().minusSeconds(400), JSON, "{}"))
                    .isEqualTo(401);
            assertThat(send("/out", SECRET, "astray", Instant.now(), JSON, "{}"))
                    .isEqualTo(404);
            assertThat(send("large", JSON, " ".repeat((1 << 20) + 1))).isEqualTo(413);
            assertThat(send("nul", JSON, "\"\\u0000\"")).isEqualTo(400);
            // The newest of them is still there, so nobody had to wait for their time to run out.
            slow.get(slow.size() - 1).getOutputStream().write("\"a\": 12}".getBytes(UTF_8));
            assertThat(new String(slow.get(slow.size() - 1).getInputStream().readNBytes(12), UTF_8))
                    .isEqualTo("HTTP/1.1 401");
        } finally {
            for (Socket socket : slow) {
                socket.close();
            }
        }

        assertThat(work.klaim("remove p").exits(2).err()).contains("has yet to handle tuples of hooks");
        assertThat(work.klaim("run p.klaim").exits(2).err()).contains("cannot listen at http://127.0.0.1:" + port);
        work.klaim("run p.klaim --drain").succeeds();
        assertThat(work.get("seen"))
                .containsExactly("[\"a\",{\"n\":1}]", "[\"form\",{\"a\":{\"b\":\"æ 1\"}}]", "[\"text\",\"12\"]");

        work.defaultFile().execute("ALTER TABLE klaim_delivery RENAME TO away");
        assertThat(send("later", JSON, "{}")).isEqualTo(503);
        work.defaultFile().execute("ALTER TABLE away RENAME TO klaim_delivery");
        assertThat(send("later", JSON, "{}")).isEqualTo(200);
        assertThat(listener.terminate().succeeds().err())
                .contains("answered 503")
                .doesNotContain(SECRET);
    }

    @Test
    void aSiteMustSayHowItIsVerified() {
        configure("");
        assertThat(work.klaim("run p.klaim").exits(2).err()).contains("verify = \"none\"");
        configure("max_body = \"1KiB\"");
        assertThat(work.klaim("listen p.klaim").exits(2).err()).contains("sites.hooks.verify");
        assertThat(work.folder().resolve("klaim.db")).doesNotExist();
    }

    @Test
    @Slow
    void anEditTakesOverThePortOfTheRunThatItReplaces() throws Exception {
        Child old = listening("run p.klaim");
        assertThat(send("a", JSON, "1")).isEqualTo(200);
        old.runsUntil("it is handled", () -> work.klaim("get seen").out().contains("a"));
        work.write("p.klaim", "newloc(hooks : webhook). newloc(seen : sql). in(!id, _)@hooks. out(id)@seen");

        Child edited = listening("run p.klaim --engine storm");

        assertThat(old.result().err()).contains("has taken over");
        assertThat(send("a", JSON, "1")).isEqualTo(200);
        assertThat(send("b", JSON, "2")).isEqualTo(200);
        edited.runsUntil("it is handled", () -> work.get("seen").equals(List.of("[\"a\",1]", "[\"b\"]")));
    }

    @Test
    @Slow
    void eachDeliveryStartsOneInstanceThroughKills() throws Exception {
        work.store(Database.Kind.valueOf(System.getProperty("webhooks.store", "POSTGRES")));
        AtomicInteger next = new AtomicInteger();
        AtomicInteger repeats = new AtomicInteger();
        ExecutorService threads = Executors.newFixedThreadPool(SENDERS);
        try {
            List<Future<Boolean>> senders = IntStream.range(0, SENDERS)
                    .mapToObj(sender -> threads.submit(() -> {
                        for (int n = next.getAndIncrement(); n < DELIVERIES; n = next.getAndIncrement()) {
                            while (!isAccepted(n)) {
                                repeats.incrementAndGet();
                                // A sender pauses between its attempts.
                                Thread.sleep(50);
                            }
                        }
                        return true;
                    }))
                    .toList();
            for (int share = 1; share <= 3; share++) {
                int until = share * DELIVERIES / 4;
                Child run = work.spawn("run p.klaim");
                run.runsUntil("more are delivered", () -> next.get() > until);
                assertThat(run.kill()).isEqualTo(Child.KILLED);
            }
            Child run = work.spawn("run p.klaim");
            run.runsUntil("all are answered", () -> senders.stream().allMatch(Future::isDone));
            for (Future<Boolean> sender : senders) {
                assertThat(sender.get()).isTrue();
            }
            run.kill();
        } finally {
            threads.shutdownNow();
        }

        work.klaim("run p.klaim --drain").succeeds();

        assertThat(repeats.get()).isPositive();
        assertThat(work.get("seen").stream().sorted().toList())
                .isEqualTo(IntStream.range(0, DELIVERIES)
                        .mapToObj(n -> "[\"evt_" + n + "\"," + n + "]")
                        .sorted()
                        .toList());
    }

    private boolean isAccepted(int n) {
        try {
            return send("evt_" + n, JSON, String.valueOf(n)) == 200;
        } catch (IOException cutOff) {
            return false;
        }
    }
}
