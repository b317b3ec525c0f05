package io.klaimflow.connectors.http;

import io.klaimflow.connectors.CallThreads;
import io.klaimflow.lang.value.Value;
import io.klaimflow.runtime.site.Service;
import io.klaimflow.runtime.site.ServiceSettings;
import io.klaimflow.runtime.site.SiteSettings;
import java.net.http.HttpClient;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.ThreadPoolExecutor;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/**
 * A service over HTTP/1.1. Attempts block a thread each: on a machine of two cores the client's {@code sendAsync} would start a
 * new thread for every reply.
 */
final class HttpService implements Service {
    private final Requests requests;
    private final Replies replies;
    private final Policy policy;
    private final CallThreads threads;
    private @Nullable HttpClient client;

    HttpService(SiteSettings site, ClassLoader classes) {
        this.requests = new Requests(site);
        this.replies = Replies.of(site);
        this.policy = ServiceSettings.policy(site);
        this.threads = new CallThreads(site, classes);
    }

    @Override
    public String address() {
        return requests.origin();
    }

    @Override
    public Policy policy() {
        return policy;
    }

    @Override
    public void prepare() {
        client();
    }

    @Override
    public void check(List<Value> request) {
        requests.check(request);
    }

    @Override
    public CompletableFuture<Outcome> call(@Nullable String key, List<Value> request) {
        Exchange exchange = new Exchange(requests, replies);
        return threads.start(() -> exchange.perform(client(), key, request), exchange::abandon);
    }

    /** Making one reads the trusted certificates, which commands that call nothing should not wait for. */
    private synchronized HttpClient client() {
        if (client == null) {
            // With HTTP/2 the client fails calls beyond the server's limit of streams, and asks plain servers for an
            // upgrade.
            client = HttpClient.newBuilder()
                    .version(HttpClient.Version.HTTP_1_1)
                    .executor(oneThread())
                    .followRedirects(HttpClient.Redirect.NEVER)
                    .build();
        }
        return client;
    }

    /** The client passes each exchange through several short tasks. Its own pool would wake a thread for each, at half again the cost of a call. */
    private static Executor oneThread() {
        return new ThreadPoolExecutor(0, 1, 1, TimeUnit.MINUTES, new LinkedBlockingQueue<>(), work -> {
            Thread thread = new Thread(work, "klaim-http");
            thread.setDaemon(true);
            return thread;
        });
    }

    @Override
    public synchronized void close() {
        threads.close();
        // Before Java 21 a client ends only when nothing refers to it.
        client = null;
    }
}
