package io.klaimflow.connectors.http;

import static org.assertj.core.api.Assertions.assertThat;

import io.klaimflow.runtime.site.Service;
import io.klaimflow.runtime.site.Service.Reach;
import io.klaimflow.testkit.WebServer;
import io.klaimflow.testkit.WebServer.Response;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.ProxySelector;
import java.net.UnknownHostException;
import java.nio.file.Path;
import java.security.KeyStore;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import javax.net.ssl.KeyManagerFactory;
import javax.net.ssl.SSLContext;
import javax.net.ssl.TrustManagerFactory;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Which hosts are reached, and how. Names are resolved by stubs. */
class ConnectionTest extends HttpTest {
    private static final Service.Reply OK = reply("[200, {}]", true);
    private static final String ALLOWED = "'allow_hosts': ['*.example.com', 'Billing', 'ledger:1']";

    private static String to(String url) {
        return "[{\"url\": \"" + url + "\", \"n\": 1}]";
    }

    private void useServerAsProxy(Dialer.Resolver others) {
        dialer = new Dialer(
                host -> host.equals("proxy") ? List.of(InetAddress.getLoopbackAddress()) : others.addresses(host),
                () -> ProxySelector.of(InetSocketAddress.createUnresolved("proxy", server.port())),
                dialer.tls());
    }

    @Test
    void aHostMayHaveAnUnderscore() {
        assertThat(call(service("http://billing_api:" + server.port(), ""), "[1]"))
                .isEqualTo(OK);
        assertThat(onlyRequest().headers()).containsEntry("Host", "billing_api:" + server.port());
    }

    @Test
    void anUnknownHostGetsNothing() {
        dialer = new Dialer(
                host -> {
                    throw new UnknownHostException();
                },
                () -> null,
                dialer.tls());
        assertSetback(call(service("http://billing", ""), "[1]"), Reach.UNSENT, "http://billing: the host is unknown");
    }

    @Test
    void aConnectionToAnHttp10ServerIsUsedOnce() throws InterruptedException {
        // It stays open a while, as when the server writes its log first.
        server.answerWith(request -> new Response("HTTP/1.0 200 OK\r\nContent-Length: 2\r\n\r\n{}", false));
        Service service = service(server.url(), "");
        assertThat(call(service, "[1]")).isEqualTo(OK);

        awaitNoConnections();
    }

    @Test
    void aConnectionThatTheServerHasClosedIsNotUsedAgain() throws InterruptedException {
        server.answerWith(request -> new Response(Response.of(200, "{}").wire(), true));
        Service service = service(server.url(), "");
        for (int i = 0; i < 3; i++) {
            assertThat(call(service, "[1]")).isEqualTo(OK);
            awaitNoConnections();
        }
    }

    private void awaitNoConnections() throws InterruptedException {
        while (server.openConnections() > 0) {
            Thread.sleep(5);
        }
    }

    @Test
    void httpsNeedsATrustedCertificateForTheHost(@TempDir Path folder) throws Exception {
        SSLContext tls = selfSigned(folder.resolve("server.p12"));
        try (WebServer secure = new WebServer(tls.getServerSocketFactory(), request -> Response.of(200, "{}"))) {
            String url = "https://billing.test:" + secure.port();
            assertSetback(call(service(url, ""), "[1]"), Reach.UNSENT, "PKIX path building failed");

            dialer = new Dialer(dialer.resolver(), dialer.proxies(), tls::getSocketFactory);
            assertSetback(call(service(secure.url(), ""), "[2]"), Reach.UNSENT, "TLS failed");
            assertSetback(call(service(url.replace("billing", "other"), ""), "[3]"), Reach.UNSENT, "TLS failed");
            Service trusting = service(url, "");
            assertThat(List.of(call(trusting, "[4]"), call(trusting, "[5]"))).containsOnly(OK);
            assertThat(secure.requests()).extracting(WebServer.Request::body).containsExactly("4", "5");
        }
    }

    private static SSLContext selfSigned(Path file) throws Exception {
        List<String> keytool = new ArrayList<>(List.of(
                Path.of(System.getProperty("java.home"), "bin", "keytool").toString(), "-keystore", file.toString()));
        keytool.addAll(List.of(
                "-genkeypair -keyalg EC -dname CN=test -ext san=dns:billing.test -storepass unused".split(" ", -1)));
        assertThat(new ProcessBuilder(keytool).start().waitFor()).isZero();
        KeyStore store = KeyStore.getInstance(file.toFile(), "unused".toCharArray());
        KeyManagerFactory keys = KeyManagerFactory.getInstance("PKIX");
        keys.init(store, "unused".toCharArray());
        TrustManagerFactory trust = TrustManagerFactory.getInstance("PKIX");
        trust.init(store);
        SSLContext tls = SSLContext.getInstance("TLS");
        tls.init(keys.getKeyManagers(), trust.getTrustManagers(), null);
        return tls;
    }

    @Test
    void aProxyGetsTheWholeUrlOrATunnel() {
        useServerAsProxy(host -> {
            throw new UnknownHostException();
        });
        String settings = "'headers': {'Proxy-Authorization': 'Basic cA==', 'Authorization': 'hunter2'}";
        assertThat(call(service("http://billing.test/a?b", settings), "[1]")).isEqualTo(OK);
        server.answerWith(request -> Response.of(407, ""));
        assertSetback(call(service("https://billing.test/a", settings), "[1]"), Reach.UNSENT, "status 407");

        assertThat(server.requests())
                .extracting(request -> request.method() + " " + request.target())
                .containsExactly("POST http://billing.test/a?b", "CONNECT billing.test:443");
        assertThat(server.requests().get(1).headers()).containsOnlyKeys("Host", "Proxy-Authorization");
    }

    @Test
    void aHostThatIsListedInFullMayBeOnThisMachine() {
        assertThat(call(service("{url}", ALLOWED), to("http://BILLING:" + server.port() + "/ø?a=1#top")))
                .isEqualTo(OK);
        assertThat(onlyRequest().target() + " " + onlyRequest().body()).isEqualTo("/%C3%B8?a=1 {\"n\":1}");
    }

    @ParameterizedTest
    @ValueSource(strings = {"*.example.com", "*"})
    void aPatternAdmitsNoNameOfThisMachine(String pattern) {
        Service service = service("{url}", "'allow_hosts': ['" + pattern + "']");

        assertThat(call(service, to("http://a.b.example.com:" + server.port())))
                .isInstanceOfSatisfying(Service.Rejection.class, rejection -> assertThat(rejection.cause())
                        .contains("a.b.example.com has a loopback, private or link-local address"));
        assertThat(server.openConnections()).isZero();
    }

    @Test
    void theAddressThatWasCheckedIsTheOneAskedFor() throws IOException {
        List<String> resolved = new CopyOnWriteArrayList<>();
        InetAddress example = InetAddress.getAllByName("203.0.113.7")[0];
        useServerAsProxy(host -> resolved.add(host) ? List.of(example) : List.of());
        server.answerWith(request -> Response.of(200, request.method().equals("CONNECT") ? "" : "{}"));

        assertThat(call(service("{url}", ALLOWED), to("http://shop.example.com/hook")))
                .isEqualTo(OK);

        assertThat(resolved).containsExactly("shop.example.com");
        assertThat(server.requests()).extracting(WebServer.Request::target).containsExactly("203.0.113.7:80", "/hook");
    }

    @ParameterizedTest
    @CsvSource(delimiterString = "=>", textBlock = """
      http://example.com/hunter2               => names example.com, which is not in its allow_hosts
      http://badexample.com/hunter2            => not in its allow_hosts
      http://a.example.com.test/hunter2        => not in its allow_hosts
      http://other.test#.example.com           => names other.test,
      http://other.test?.example.com           => names other.test,
      http://ledger:2/hunter2                  => names ledger:2,
      http://billing:hunter2@other.test/       => cannot have a user
      http://other.test\\\\.example.com/hunter2 => is not valid
      http://other.test%2f.example.com/hunter2 => is not valid
      http://billing/hunter2\\r\\nX:           => is not valid
      ftp://billing/hunter2                    => must start with http:// or https://
      //billing/hunter2                        => must start with http:// or https://
      """)
    void anyOtherUrlIsTheInstancesError(String url, String message) {
        assertThat(refusal(service("{url}", ALLOWED), to(url)))
                .contains(message)
                .doesNotContain("hunter2");
    }

    /** These are literals, so nothing is looked up. */
    @Test
    void onlyAddressesOfThePublicInternetArePublic() throws UnknownHostException {
        String internal = "0.0.0.0 10.1.2.3 100.64.0.1 127.0.0.2 169.254.0.1 172.16.0.1 172.31.255.255 192.168.0.1"
                + " 224.0.0.1 255.255.255.255 :: ::1 fe80::1 fd00::1 fec0::1 ff02::1 ::ffff:10.0.0.1 ::10.0.0.1"
                + " 64:ff9b::10.0.0.1 2002:7f00:1:: 2001::1";
        for (String address : internal.split(" ", -1)) {
            assertThat(PublicAddresses.contains(InetAddress.getAllByName(address)[0]))
                    .as(address)
                    .isFalse();
        }
        for (String address :
                List.of("203.0.113.7", "172.32.0.1", "100.128.0.1", "2001:db8::1", "64:ff9b::203.0.113.7")) {
            assertThat(PublicAddresses.contains(InetAddress.getAllByName(address)[0]))
                    .as(address)
                    .isTrue();
        }
    }
}
