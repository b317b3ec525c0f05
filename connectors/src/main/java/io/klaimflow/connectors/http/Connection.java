package io.klaimflow.connectors.http;

import java.io.IOException;
import java.io.InputStream;
import java.net.ProtocolException;
import java.net.Socket;
import java.nio.ByteBuffer;
import java.nio.channels.SocketChannel;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.function.Consumer;
import org.apache.hc.core5.http.ClassicHttpRequest;
import org.apache.hc.core5.http.ClassicHttpResponse;
import org.apache.hc.core5.http.Header;
import org.apache.hc.core5.http.HttpException;
import org.apache.hc.core5.http.HttpHeaders;
import org.apache.hc.core5.http.config.Http1Config;
import org.apache.hc.core5.http.impl.io.DefaultBHttpClientConnection;
import org.apache.hc.core5.http.impl.io.HttpRequestExecutor;
import org.apache.hc.core5.http.io.entity.ByteArrayEntity;
import org.apache.hc.core5.http.message.BasicClassicHttpRequest;
import org.apache.hc.core5.http.protocol.HttpCoreContext;
import org.jspecify.annotations.Nullable;

/** HTTP/1.1 over one socket, for one thread at a time. Interrupting that thread closes it. */
final class Connection implements AutoCloseable {
    private static final HttpRequestExecutor EXECUTOR = new HttpRequestExecutor();
    private static final Http1Config LIMITS = Http1Config.custom()
            .setMaxLineLength(64 << 10)
            .setMaxHeaderCount(500)
            .build();

    private final Origin origin;
    private final SocketChannel channel;
    private final boolean isToProxy;
    private final DefaultBHttpClientConnection http = new DefaultBHttpClientConnection(LIMITS);
    private boolean isKept;
    private long usedAtNanos;

    /**
     * @param socket the channel's own, or TLS over that
     * @param isToProxy whether the other end is a proxy, which reads the requests
     */
    Connection(Origin origin, SocketChannel channel, Socket socket, boolean isToProxy) throws IOException {
        this.origin = origin;
        this.channel = channel;
        this.isToProxy = isToProxy;
        http.bind(socket);
    }

    /** @param onHead hears of the status and headers before the body is read */
    Response exchange(Request request, int maxBytes, Consumer<Response> onHead) throws IOException {
        isKept = false;
        ClassicHttpRequest sent = message(request);
        HttpCoreContext context = HttpCoreContext.create();
        try {
            ClassicHttpResponse reply = EXECUTOR.execute(sent, http, context);
            Map<String, List<String>> headers = new TreeMap<>(String.CASE_INSENSITIVE_ORDER);
            for (Header header : reply.getHeaders()) {
                headers.computeIfAbsent(header.getName(), name -> new ArrayList<>())
                        .add(header.getValue());
            }
            onHead.accept(new Response(reply.getCode(), headers, new byte[0], maxBytes));
            // The stream is not closed, since that would read an endless body to its end.
            InputStream content = reply.getEntity() == null
                    ? InputStream.nullInputStream()
                    : reply.getEntity().getContent();
            byte[] body = content.readNBytes(maxBytes + 1);
            isKept = body.length <= maxBytes && EXECUTOR.keepAlive(sent, reply, http, context);
            usedAtNanos = System.nanoTime();
            return new Response(reply.getCode(), headers, body, maxBytes);
        } catch (HttpException | IllegalArgumentException e) {
            throw invalid(e);
        }
    }

    private ClassicHttpRequest message(Request request) {
        ClassicHttpRequest message = new BasicClassicHttpRequest(
                request.method(),
                null,
                null,
                (isToProxy ? origin.toString() : "") + request.url().target());
        message.addHeader(HttpHeaders.HOST, origin.authority());
        request.headers().forEach(message::addHeader);
        if (!isToProxy) {
            message.removeHeaders(Request.PROXY_AUTHORIZATION);
        }
        if (!request.method().equals("GET")) {
            message.addHeader(HttpHeaders.CONTENT_LENGTH, request.body().length);
            message.setEntity(new ByteArrayEntity(request.body(), null));
        }
        return message;
    }

    /** Asks the proxy at the other end to pass all further bytes on to that host and port, and gives the status of its answer. */
    int tunnel(String authority, @Nullable String authorization) throws IOException {
        ClassicHttpRequest connect = new BasicClassicHttpRequest("CONNECT", null, null, authority);
        connect.addHeader(HttpHeaders.HOST, authority);
        if (authorization != null) {
            connect.addHeader(Request.PROXY_AUTHORIZATION, authorization);
        }
        try {
            return EXECUTOR.execute(connect, http, HttpCoreContext.create()).getCode();
        } catch (HttpException | IllegalArgumentException e) {
            throw invalid(e);
        }
    }

    private static IOException invalid(Exception cause) {
        return (IOException) new ProtocolException().initCause(cause);
    }

    Origin origin() {
        return origin;
    }

    /** Whether the last reply was read to its end, and its sender means to keep the connection. */
    boolean isKept() {
        return isKept;
    }

    long idleNanos() {
        return System.nanoTime() - usedAtNanos;
    }

    /** Whether the server has neither closed it nor sent anything since the last reply. It does not wait. */
    boolean isQuiet() {
        try {
            channel.configureBlocking(false);
            int read = channel.read(ByteBuffer.allocate(1));
            channel.configureBlocking(true);
            return read == 0;
        } catch (IOException e) {
            return false;
        }
    }

    @Override
    public void close() {
        try {
            channel.close();
        } catch (IOException e) {
            // Nothing more is wanted of it.
        }
    }
}
