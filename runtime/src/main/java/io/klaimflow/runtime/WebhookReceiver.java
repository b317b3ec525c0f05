package io.klaimflow.runtime;

import io.klaimflow.lang.code.Locality;
import io.klaimflow.lang.code.Program;
import io.klaimflow.lang.value.Json;
import io.klaimflow.lang.value.Limits;
import io.klaimflow.lang.value.Value;
import io.klaimflow.lang.value.Values;
import io.klaimflow.runtime.error.Refusal;
import io.klaimflow.runtime.model.Inbox;
import io.klaimflow.runtime.protocol.trace.Observer;
import io.klaimflow.runtime.site.Connector;
import io.klaimflow.runtime.site.Sites;
import io.klaimflow.runtime.site.Webhook;
import io.klaimflow.runtime.store.Inboxes;
import io.klaimflow.runtime.store.StoreException;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/** Serves a program's webhooks. One thread commits the deliveries that have come meanwhile, all at once, into their inboxes in the default store. */
public final class WebhookReceiver implements AutoCloseable {
    private static final long RETRY_MILLIS = 500;

    private record Pending(Inbox inbox, Inboxes.Delivery delivery, CompletableFuture<Boolean> committed) {}

    private final Map<Inbox, Webhook> webhooks = new LinkedHashMap<>();
    private final Sites sites;
    private final Observer observer;
    private final Runnable afterCommit;

    /** The listener bounds it, since each request waits for its commit. */
    private final BlockingQueue<Pending> queue = new LinkedBlockingQueue<>();

    private final Thread committer = new Thread(this::commitAll, "klaim-webhook-commits");
    private Webhook.@Nullable Listener listener;
    private boolean isClosed;
    private String lastTrouble = "";

    /** @throws Refusal if a webhook has no site */
    public WebhookReceiver(String name, Program program, Sites sites, Observer observer, Runnable afterCommit) {
        this.sites = sites;
        this.observer = observer;
        this.afterCommit = afterCommit;
        program.localities().values().stream()
                .filter(locality -> locality.kind() instanceof Locality.Webhook)
                .forEach(locality -> webhooks.put(new Inbox(name, locality.name()), sites.webhook(locality.name())));
        committer.setDaemon(true);
    }

    public boolean hasWebhooks() {
        return !webhooks.isEmpty();
    }

    /**
     * Does nothing if it has before, or is closed.
     *
     * @throws Refusal if it cannot listen
     */
    public synchronized void listen() {
        if (webhooks.isEmpty() || listener != null || isClosed) {
            return;
        }
        Map<Webhook, Webhook.Sink> sinks = new LinkedHashMap<>();
        webhooks.forEach((inbox, webhook) -> {
            sites.open(Sites.DEFAULT, true).schema().createInbox(inbox);
            sinks.put(webhook, (id, body) -> accept(inbox, id, body));
        });
        listener = Connector.all()
                .filter(Connector.ToWebhook.class::isInstance)
                .map(Connector.ToWebhook.class::cast)
                .findFirst()
                .orElseThrow()
                .listen(sinks);
        committer.start();
        webhooks.forEach(
                (inbox, webhook) -> observer.notice(inbox.locality() + " is listening at " + webhook.address()));
    }

    /** Tries to {@link #listen} in the background, until that works or this is closed. */
    @SuppressWarnings("FutureReturnValueIgnored") // Its failures are handled inside.
    void listenWhenFree() {
        CompletableFuture.runAsync(
                () -> {
                    try {
                        listen();
                    } catch (Refusal | StoreException notYet) {
                        listenWhenFree();
                    }
                },
                CompletableFuture.delayedExecutor(RETRY_MILLIS, TimeUnit.MILLISECONDS));
    }

    @SuppressWarnings("FutureReturnValueIgnored") // Removing cannot fail.
    private CompletableFuture<?> accept(Inbox inbox, @Nullable String id, Value body) {
        List<Value> tuple =
                List.of(new Value.Str(id == null ? UUID.randomUUID().toString() : Values.storable(id)), body);
        Limits.checkTuple(tuple);
        Pending pending =
                new Pending(inbox, new Inboxes.Delivery(id, Json.writeTuple(tuple)), new CompletableFuture<>());
        queue.add(pending);
        // A sender that has given up is told nothing, so its delivery need not be kept while the store is frozen.
        pending.committed().whenComplete((done, failure) -> queue.remove(pending));
        return pending.committed();
    }

    private void commitAll() {
        try {
            while (true) {
                List<Pending> group = new ArrayList<>(List.of(queue.take()));
                queue.drainTo(group);
                commit(group);
            }
        } catch (InterruptedException closed) {
            // No sender has been answered for what is left.
        }
    }

    private void commit(List<Pending> group) {
        try {
            sites.open(Sites.DEFAULT, false).execute(transaction -> {
                long now = transaction.nowMillis();
                webhooks.keySet().forEach(inbox -> transaction
                        .inboxes()
                        .add(
                                inbox,
                                group.stream()
                                        .filter(pending -> pending.inbox().equals(inbox))
                                        .map(Pending::delivery)
                                        .toList(),
                                now));
            });
            lastTrouble = "";
            group.forEach(pending -> pending.committed().complete(true));
            afterCommit.run();
        } catch (RuntimeException | Error failure) {
            group.forEach(pending -> pending.committed().completeExceptionally(failure));
            String trouble = failure instanceof StoreException
                    ? String.valueOf(failure.getMessage())
                    : "an internal error, " + failure.getClass().getSimpleName();
            if (!trouble.equals(lastTrouble)) {
                observer.warn(trouble + "; webhooks are answered 503");
            }
            lastTrouble = trouble;
        }
    }

    @Override
    public synchronized void close() {
        isClosed = true;
        if (listener != null) {
            listener.close();
        }
        committer.interrupt();
    }
}
