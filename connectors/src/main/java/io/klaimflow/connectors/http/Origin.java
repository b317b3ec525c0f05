package io.klaimflow.connectors.http;

import java.util.Locale;

/**
 * Where a request goes. Unlike the rest of a URL, it holds no secret.
 *
 * @param host in lower case, and in brackets if it is an IPv6 address
 */
record Origin(boolean isSecure, String host, int port) {
    private static final int HTTP_PORT = 80;
    private static final int HTTPS_PORT = 443;

    Origin {
        host = host.toLowerCase(Locale.ROOT);
    }

    static int defaultPort(boolean isSecure) {
        return isSecure ? HTTPS_PORT : HTTP_PORT;
    }

    /** As the {@code Host} header has it. */
    String authority() {
        return port == defaultPort(isSecure) ? host : host + ":" + port;
    }

    @Override
    public String toString() {
        return (isSecure ? "https://" : "http://") + authority();
    }
}
