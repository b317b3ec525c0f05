package io.klaimflow.connectors.http;

import static org.assertj.core.api.Assertions.assertThat;

import io.klaimflow.lang.value.Json;
import io.klaimflow.lang.value.Value;
import io.klaimflow.runtime.site.Service;
import io.klaimflow.runtime.site.SiteSettings;
import io.klaimflow.testkit.WebServer;
import io.klaimflow.testkit.WebServer.Response;
import java.io.IOException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.AfterEach;

/** Calls a server of the test's own. */
abstract class HttpTest {
    final WebServer server = new WebServer(request -> Response.of(200, "{}"));
    private final List<Service> services = new ArrayList<>();

    @AfterEach
    void close() throws IOException {
        services.forEach(Service::close);
        server.close();
    }

    /** @param settings the inside of a JSON object, with ' for " */
    Service service(String url, String settings) {
        Map<String, Value> values = new HashMap<>(Json.parseFields("{" + settings.replace('\'', '"') + "}"));
        values.put("url", new Value.Str(url));
        Service service = new HttpConnector()
                .service(new SiteSettings("api", values, ""), getClass().getClassLoader());
        services.add(service);
        service.prepare();
        return service;
    }

    static Service.Outcome call(Service service, String tuple) {
        return service.call("k-1", Json.parseTuple(tuple)).join();
    }

    WebServer.Request onlyRequest() {
        assertThat(server.requests()).hasSize(1);
        return server.requests().get(0);
    }
}
