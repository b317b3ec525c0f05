package io.klaimflow.connectors.http;

import io.klaimflow.connectors.CallThreads;
import io.klaimflow.lang.value.Value;
import io.klaimflow.runtime.site.Service;
import io.klaimflow.runtime.site.ServiceSettings;
import io.klaimflow.runtime.site.SiteSettings;
import java.time.Instant;
import java.time.InstantSource;
import java.util.List;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;

/** A service over HTTP/1.1. Each attempt blocks a thread. */
final class HttpService implements Service {
    private final Requests requests;
    private final Replies replies;
    private final Policy policy;
    private final Connections connections;
    private final @Nullable AccessTokens tokens;
    private final CallThreads threads;

    /** @param clock ages the tokens */
    HttpService(SiteSettings site, ClassLoader classes, Dialer dialer, InstantSource clock) {
        this.requests = new Requests(site);
        this.replies = Replies.of(site);
        this.policy = ServiceSettings.policy(site);
        this.connections = new Connections(dialer, policy.concurrency());
        this.tokens = AccessTokens.of(site, connections, clock).orElse(null);
        if (tokens != null && requests.hasAuthorization()) {
            throw site.wrong(AccessTokens.KEY, "cannot be set beside an Authorization header, or a user in the url");
        }
        this.threads = new CallThreads(site, classes);
    }

    @Override
    public String address() {
        return requests.address();
    }

    @Override
    public Policy policy() {
        return policy;
    }

    @Override
    public Set<String> secretFields() {
        return requests.secretFields();
    }

    @Override
    public void check(List<Value> request) {
        requests.build(new Call("", false, request), Instant.EPOCH);
    }

    @Override
    public CompletableFuture<Outcome> call(Call call) {
        Exchange exchange = new Exchange(requests, replies, connections, tokens);
        return threads.start(() -> exchange.perform(call), exchange::abandon);
    }

    @Override
    public void close() {
        threads.close();
        connections.close();
    }

    @Override
    public Set<String> unrecordedFields() {
        return requests.consumedFields();
    }

    @Override
    public Set<String> urlFields() {
        return requests.urlFields();
    }
}
