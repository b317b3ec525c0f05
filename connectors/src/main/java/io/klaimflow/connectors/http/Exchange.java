package io.klaimflow.connectors.http;

import io.klaimflow.connectors.CallThreads;
import io.klaimflow.lang.value.Failure;
import io.klaimflow.runtime.site.Service;
import java.io.IOException;
import java.io.InterruptedIOException;
import java.net.ProtocolException;
import java.net.UnknownHostException;
import java.time.Duration;
import java.time.Instant;
import javax.net.ssl.SSLException;
import org.apache.hc.core5.http.MalformedChunkCodingException;
import org.apache.hc.core5.http.MessageConstraintException;
import org.jspecify.annotations.Nullable;

/** One attempt, which knows how far it got. Another thread may abandon it. */
final class Exchange {
    private static final int UNAUTHORIZED = 401;

    private final Requests requests;
    private final Replies replies;
    private final Connections connections;
    private final @Nullable AccessTokens tokens;

    private Service.Reach reach = Service.Reach.UNSENT;

    /** What goes before the cause, if the attempt ends now. */
    private String failure = "";

    private @Nullable Response head;
    private boolean isAbandoned;

    Exchange(Requests requests, Replies replies, Connections connections, @Nullable AccessTokens tokens) {
        this.requests = requests;
        this.replies = replies;
        this.connections = connections;
        this.tokens = tokens;
    }

    Service.Outcome perform(Service.Call call) {
        Request request;
        try {
            request = requests.build(call, Instant.now());
        } catch (Failure unfit) {
            // It passed the check, but under the settings of an earlier run.
            return new Service.Rejection(unfit.reason(), false);
        }
        try {
            return tokens == null
                    ? replies.outcome(send(request), (text, isSuccess) -> requests.censor(text, request, isSuccess))
                    : sendWithToken(request, tokens);
        } catch (Dialer.NotPublic e) {
            return new Service.Rejection(
                    CallThreads.cause(request.url().origin().host())
                            + " has a loopback, private or link-local address, so " + UrlField.ALLOW_HOSTS
                            + " must list it in full",
                    false);
        } catch (AccessTokens.Unavailable e) {
            return setback(String.valueOf(e.getMessage()), e.pause);
        } catch (IOException e) {
            return abandon(describe(e));
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
            return abandon("the attempt was interrupted");
        }
    }

    /** A service that refuses a token has not acted, so sending the request again is safe under every guarantee. */
    private Service.Outcome sendWithToken(Request request, AccessTokens from)
            throws IOException, AccessTokens.Unavailable, InterruptedException {
        String token = token(from, null);
        Response response = send(request.withBearer(token));
        if (response.status() == UNAUTHORIZED) {
            token = token(from, token);
            response = send(request.withBearer(token));
        }
        Request sent = request.withBearer(token);
        return replies.outcome(response, (text, isSuccess) -> requests.censor(text, sent, isSuccess));
    }

    private String token(AccessTokens from, @Nullable String refused)
            throws IOException, AccessTokens.Unavailable, InterruptedException {
        advance(Service.Reach.UNPREPARED, from.failure());
        return from.get(refused);
    }

    private Response send(Request request) throws IOException {
        advance(
                Service.Reach.UNSENT,
                CallThreads.cause("cannot connect to " + request.url().origin()) + ": ");
        Connection connection = connections.take(request);
        try {
            advance(Service.Reach.UNKNOWN, "");
            return connection.exchange(request, replies.maxBytes(), this::heard);
        } finally {
            connections.release(connection);
        }
    }

    /** Goes on to the next part of the attempt, unless that has been abandoned. */
    private synchronized void advance(Service.Reach next, String nextFailure) throws InterruptedIOException {
        if (isAbandoned) {
            throw new InterruptedIOException();
        }
        reach = next;
        failure = nextFailure;
        head = null;
    }

    private synchronized void heard(Response arrived) {
        head = arrived;
    }

    /** The outcome if the attempt ends here. What has not been sent by now never will be. */
    synchronized Service.Outcome abandon(String cause) {
        isAbandoned = true;
        Service.Setback setback = setback(cause, Duration.ZERO);
        // A status that asks for another attempt holds even if its body breaks off.
        return head == null ? setback : replies.byStatus(head, setback);
    }

    private synchronized Service.Setback setback(String cause, Duration pause) {
        return new Service.Setback(failure + cause, reach, pause);
    }

    /** The library's own messages may quote the reply, so only those of TLS are passed on. */
    private synchronized String describe(IOException thrown) {
        if (thrown instanceof UnknownHostException) {
            return "the host is unknown";
        } else if (thrown instanceof SSLException) {
            return CallThreads.cause("TLS failed: " + thrown.getMessage());
        } else if (thrown instanceof Dialer.ProxyRefusal) {
            return String.valueOf(thrown.getMessage());
        } else if (thrown instanceof ProtocolException
                || thrown instanceof MessageConstraintException
                || thrown instanceof MalformedChunkCodingException) {
            return "the reply is not valid HTTP";
        }
        return reach == Service.Reach.UNKNOWN
                ? "the connection was lost before the reply was complete"
                : "the connection was refused or lost";
    }
}
