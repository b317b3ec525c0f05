package io.klaimflow.connectors.http;

import java.io.IOException;
import java.net.Inet6Address;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.Proxy;
import java.net.ProxySelector;
import java.net.Socket;
import java.net.URI;
import java.net.UnknownHostException;
import java.nio.channels.SocketChannel;
import java.util.List;
import java.util.Optional;
import java.util.function.Supplier;
import javax.net.ssl.SSLParameters;
import javax.net.ssl.SSLSocket;
import javax.net.ssl.SSLSocketFactory;
import org.jspecify.annotations.Nullable;

/** Opens connections. A name is resolved once, so the address that is checked is the one that is connected to. */
record Dialer(Resolver resolver, Supplier<@Nullable ProxySelector> proxies, Supplier<SSLSocketFactory> tls) {
    /** With the JVM's resolver, proxy properties and trust store. */
    static final Dialer SYSTEM =
            new Dialer(host -> List.of(InetAddress.getAllByName(host)), ProxySelector::getDefault, () ->
                    (SSLSocketFactory) SSLSocketFactory.getDefault());

    /** How long an address may take while another is left to try. */
    private static final int CONNECT_MILLIS = 3000;

    interface Resolver {
        /** At least one. */
        List<InetAddress> addresses(String host) throws UnknownHostException;
    }

    /** The host must be public, and is not. */
    static final class NotPublic extends IOException {
        private static final long serialVersionUID = 1L;
    }

    /** Its message is fit for users. */
    static final class ProxyRefusal extends IOException {
        private static final long serialVersionUID = 1L;

        ProxyRefusal(int status) {
            super("the proxy answered with status " + status);
        }
    }

    Connection open(Request request) throws IOException {
        Origin origin = request.url().origin();
        List<InetAddress> checked = request.mustBePublic() ? resolver.addresses(origin.host()) : List.of();
        if (!checked.stream().allMatch(PublicAddresses::contains)) {
            throw new NotPublic();
        }
        InetSocketAddress proxy = proxy(origin).orElse(null);
        SocketChannel channel = proxy != null
                ? connect(resolver.addresses(proxy.getHostString()), proxy.getPort())
                : connect(checked.isEmpty() ? resolver.addresses(origin.host()) : checked, origin.port());
        try {
            // A proxy that is given the name would resolve it again, perhaps to another address.
            boolean tunnels = proxy != null && (origin.isSecure() || !checked.isEmpty());
            if (tunnels) {
                int status = new Connection(origin, channel, channel.socket(), true)
                        .tunnel(
                                (checked.isEmpty() ? origin.host() : literal(checked.get(0))) + ":" + origin.port(),
                                request.headers().get(Request.PROXY_AUTHORIZATION));
                if (status / 100 != 2) {
                    throw new ProxyRefusal(status);
                }
            }
            Socket socket = origin.isSecure() ? secure(channel.socket(), origin) : channel.socket();
            return new Connection(origin, channel, socket, proxy != null && !tunnels);
        } catch (IOException | RuntimeException e) {
            channel.close();
            throw e;
        }
    }

    private Optional<InetSocketAddress> proxy(Origin origin) {
        return Optional.ofNullable(proxies.get())
                .flatMap(selector ->
                        selector.select(URI.create(origin.toString())).stream().findFirst())
                .filter(proxy -> proxy.type() == Proxy.Type.HTTP)
                .map(proxy -> (InetSocketAddress) proxy.address());
    }

    private static String literal(InetAddress address) {
        return address instanceof Inet6Address ? "[" + address.getHostAddress() + "]" : address.getHostAddress();
    }

    private static SocketChannel connect(List<InetAddress> addresses, int port) throws IOException {
        boolean isLast = addresses.size() == 1;
        SocketChannel channel = SocketChannel.open();
        try {
            channel.socket().setTcpNoDelay(true);
            channel.socket().connect(new InetSocketAddress(addresses.get(0), port), isLast ? 0 : CONNECT_MILLIS);
            return channel;
        } catch (IOException e) {
            channel.close();
            if (isLast || Thread.currentThread().isInterrupted()) {
                throw e;
            }
            return connect(addresses.subList(1, addresses.size()), port);
        }
    }

    private Socket secure(Socket plain, Origin origin) throws IOException {
        String name = origin.host().replaceAll("^\\[|]$|\\.$", "");
        SSLSocket socket = (SSLSocket) tls.get().createSocket(plain, name, origin.port(), true);
        SSLParameters parameters = socket.getSSLParameters();
        parameters.setEndpointIdentificationAlgorithm("HTTPS");
        socket.setSSLParameters(parameters);
        socket.startHandshake();
        return socket;
    }
}
