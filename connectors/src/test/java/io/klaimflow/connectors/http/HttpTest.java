package io.klaimflow.connectors.http;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.catchThrowableOfType;

import io.klaimflow.lang.value.Failure;
import io.klaimflow.lang.value.Json;
import io.klaimflow.lang.value.Value;
import io.klaimflow.runtime.site.Service;
import io.klaimflow.runtime.site.SiteSettings;
import io.klaimflow.testkit.WebServer;
import io.klaimflow.testkit.WebServer.Response;
import java.io.IOException;
import java.net.InetAddress;
import java.time.Instant;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.AfterEach;

/** Calls a server of the test's own. */
abstract class HttpTest {
    final WebServer server = new WebServer(request -> Response.of(200, "{}"));
    private final List<Service> services = new ArrayList<>();

    /** Every name is this machine, so that no test can reach another. */
    Dialer dialer = new Dialer(host -> List.of(InetAddress.getLoopbackAddress()), () -> null, Dialer.SYSTEM.tls());

    volatile Instant now = Instant.EPOCH;

    @AfterEach
    void close() throws IOException {
        services.forEach(Service::close);
        server.close();
    }

    /** @param settings the inside of a JSON object, with ' for " */
    static SiteSettings site(String url, String settings) {
        Map<String, Value> values = new HashMap<>(Json.parseFields("{" + settings.replace('\'', '"') + "}"));
        values.put("url", new Value.Str(url));
        return new SiteSettings("api", values, "");
    }

    Service service(String url, String settings) {
        Service service = new HttpService(site(url, settings), getClass().getClassLoader(), dialer, () -> now);
        services.add(service);
        service.prepare();
        return service;
    }

    static Service.Outcome call(Service service, String tuple) {
        return service.call(new Service.Call("k-1", true, Json.parseTuple(tuple)))
                .join();
    }

    /** It is refused by the check, and again if it was stored under other settings. Gives the message. */
    String refusal(Service service, String tuple) {
        Failure failure = catchThrowableOfType(Failure.class, () -> service.check(Json.parseTuple(tuple)));
        assertThat(failure).isNotNull();
        assertThat(call(service, tuple)).isEqualTo(new Service.Rejection(failure.reason(), false));
        assertThat(server.requests()).isEmpty();
        return failure.reason();
    }

    static void assertSetback(Service.Outcome outcome, Service.Reach reach, String cause) {
        assertThat(outcome).isInstanceOfSatisfying(Service.Setback.class, setback -> {
            assertThat(setback.reach()).isEqualTo(reach);
            assertThat(setback.cause()).contains(cause);
        });
    }

    static Service.Reply reply(String tuple, boolean success) {
        return new Service.Reply(Json.parseTuple(tuple), success);
    }

    WebServer.Request onlyRequest() {
        assertThat(server.requests()).hasSize(1);
        return server.requests().get(0);
    }
}
