package io.klaimflow.connectors.http;

import io.klaimflow.connectors.CallThreads;
import io.klaimflow.lang.value.Failure;
import io.klaimflow.lang.value.Value;
import io.klaimflow.runtime.site.Service;
import java.io.IOException;
import java.net.ProtocolException;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.nio.channels.UnresolvedAddressException;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import javax.net.ssl.SSLException;
import org.jspecify.annotations.Nullable;

/** One attempt, which knows how far it got. */
final class Exchange {
    private final Requests requests;
    private final Replies replies;
    private final SendOnce gate = new SendOnce();
    private volatile HttpResponse.@Nullable ResponseInfo head;

    Exchange(Requests requests, Replies replies) {
        this.requests = requests;
        this.replies = replies;
    }

    Service.Outcome perform(HttpClient client, @Nullable String key, List<Value> tuple) {
        HttpRequest request;
        try {
            request = requests.build(key, tuple, gate::guard);
        } catch (Failure unfit) {
            // It passed the check, but under the settings of an earlier run.
            return new Service.Rejection(unfit.reason(), false);
        }
        try {
            HttpResponse<Optional<byte[]>> response = client.send(request, arrived -> {
                head = arrived;
                return new CappedBody(replies.maxBytes());
            });
            return replies.outcome(response.statusCode(), response.headers(), response.body());
        } catch (IOException | IllegalArgumentException e) {
            // The second is how the client reports a reply whose Content-Length is no number.
            return abandon(describe(e));
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
            return abandon("the attempt was interrupted");
        }
    }

    /** The outcome if the attempt ends here. What has not been sent by now never will be. */
    Service.Outcome abandon(String cause) {
        if (gate.close()) {
            return new Service.Setback(
                    "cannot connect to " + requests.origin() + ": " + cause, Service.Reach.UNSENT, Duration.ZERO);
        }
        return Optional.ofNullable(head)
                .flatMap(arrived -> Replies.setback(arrived.statusCode(), arrived.headers()))
                .orElseGet(() -> new Service.Setback(cause, Service.Reach.UNKNOWN, Duration.ZERO));
    }

    /** The client's own messages may quote the URL or the reply, so only those of TLS are passed on. */
    private String describe(Exception failure) {
        for (Throwable cause = failure; cause != null; cause = cause.getCause()) {
            if (cause instanceof UnresolvedAddressException) {
                return "the host is unknown";
            } else if (cause instanceof SSLException) {
                return CallThreads.cause("TLS failed: " + cause.getMessage());
            } else if (cause instanceof ProtocolException || cause instanceof NumberFormatException) {
                return "the reply is not valid HTTP";
            }
        }
        return gate.close()
                ? "the connection was refused or lost"
                : "the connection was lost before the reply was complete";
    }
}
