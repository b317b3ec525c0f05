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
import java.util.function.Function;
import java.util.function.UnaryOperator;
import javax.net.ssl.SSLException;
import org.apache.hc.core5.http.MalformedChunkCodingException;
import org.apache.hc.core5.http.MessageConstraintException;
import org.jspecify.annotations.Nullable;

/** One attempt, which knows how far it got. Another thread may abandon it. */
final class Exchange {
    private static final int UNAUTHORIZED = 401;

    /** A shorter one would be found in texts that have nothing to do with it. */
    private static final int SHORTEST_CENSORED_TOKEN = 8;

    private final Requests requests;
    private final Replies replies;
    private final Connections connections;
    private final @Nullable AccessTokens tokens;

    /** The outcome if the attempt ends now, from its cause. */
    private Function<String, Service.Outcome> ending = cause -> setback(cause, Service.Reach.UNSENT);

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
                    ? replies.outcome(send(request), UnaryOperator.identity())
                    : sendWithToken(request, tokens);
        } catch (Dialer.NotPublic e) {
            return new Service.Rejection(
                    CallThreads.cause(request.url().origin().host())
                            + " has a loopback, private or link-local address, so " + UrlField.ALLOW_HOSTS
                            + " must list it in full",
                    false);
        } catch (AccessTokens.Unavailable e) {
            Service.Setback setback = (Service.Setback) abandon(String.valueOf(e.getMessage()));
            return new Service.Setback(setback.cause(), setback.reach(), e.pause);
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
        String sent = token;
        return replies.outcome(
                response, text -> sent.length() < SHORTEST_CENSORED_TOKEN ? text : text.replace(sent, "***"));
    }

    private String token(AccessTokens from, @Nullable String refused)
            throws IOException, AccessTokens.Unavailable, InterruptedException {
        reach(cause -> setback(from.failure() + cause, Service.Reach.UNPREPARED));
        return from.get(refused);
    }

    private Response send(Request request) throws IOException {
        reach(cause -> setback(
                CallThreads.cause("cannot connect to " + request.url().origin()) + ": " + cause, Service.Reach.UNSENT));
        Connection connection = connections.take(request);
        try {
            reach(cause -> setback(cause, Service.Reach.UNKNOWN));
            return connection.exchange(request, replies.maxBytes(), this::heard);
        } finally {
            connections.release(connection);
        }
    }

    /** Goes on to the next part of the attempt, unless that has been abandoned. */
    private synchronized void reach(Function<String, Service.Outcome> next) throws InterruptedIOException {
        if (isAbandoned) {
            throw new InterruptedIOException();
        }
        ending = next;
    }

    /** A status that asks for another attempt holds even if its body breaks off. */
    private synchronized void heard(Response head) {
        ending = cause -> replies.byStatus(head, setback(cause, Service.Reach.UNKNOWN));
    }

    /** The outcome if the attempt ends here. What has not been sent by now never will be. */
    synchronized Service.Outcome abandon(String cause) {
        isAbandoned = true;
        return ending.apply(cause);
    }

    private static Service.Setback setback(String cause, Service.Reach reach) {
        return new Service.Setback(cause, reach, Duration.ZERO);
    }

    /** The library's own messages may quote the reply, so only those of TLS are passed on. */
    private String describe(IOException failure) {
        if (failure instanceof UnknownHostException) {
            return "the host is unknown";
        } else if (failure instanceof SSLException) {
            return CallThreads.cause("TLS failed: " + failure.getMessage());
        } else if (failure instanceof Dialer.ProxyRefusal) {
            return String.valueOf(failure.getMessage());
        } else if (failure instanceof ProtocolException
                || failure instanceof MessageConstraintException
                || failure instanceof MalformedChunkCodingException) {
            return "the reply is not valid HTTP";
        }
        return abandon("") instanceof Service.Setback setback && setback.reach() != Service.Reach.UNKNOWN
                ? "the connection was refused or lost"
                : "the connection was lost before the reply was complete";
    }
}
