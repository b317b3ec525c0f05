package io.klaimflow.connectors.webhook;

import io.klaimflow.runtime.error.Refusal;
import io.klaimflow.runtime.site.Connector;
import io.klaimflow.runtime.site.SiteSettings;
import io.klaimflow.runtime.site.Webhook;
import java.net.InetSocketAddress;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/** Makes and serves the webhooks at {@code http://} URLs. */
public final class WebhookConnector implements Connector.ToWebhook {
    /** The second is here to be refused with its reason. */
    @Override
    public List<String> prefixes() {
        return List.of("http://", "https://");
    }

    @Override
    public List<String> keys() {
        return List.of(Webhook.VERIFY, Webhook.MAX_BODY);
    }

    @Override
    public Webhook webhook(SiteSettings site) {
        return WebhookSite.of(site);
    }

    @Override
    public Webhook.Listener listen(Map<Webhook, Webhook.Sink> sinks) {
        Map<InetSocketAddress, Map<String, WebhookServer.Route>> bySocket = new LinkedHashMap<>();
        sinks.forEach((webhook, sink) -> {
            WebhookSite site = (WebhookSite) webhook;
            WebhookServer.Route other = bySocket.computeIfAbsent(site.socket(), unseen -> new HashMap<>())
                    .put(site.url().getRawPath(), new WebhookServer.Route(site, sink));
            if (other != null) {
                throw new Refusal("the webhooks " + other.site().locality() + " and " + site.locality()
                        + " have the same url; give each a path of its own");
            }
        });
        List<WebhookServer> servers = new ArrayList<>();
        Webhook.Listener all = () -> servers.forEach(WebhookServer::close);
        try {
            bySocket.forEach((socket, routes) -> servers.add(new WebhookServer(socket, routes)));
        } catch (Refusal taken) {
            all.close();
            throw taken;
        }
        return all;
    }
}
