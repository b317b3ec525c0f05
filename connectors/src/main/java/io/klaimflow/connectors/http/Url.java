package io.klaimflow.connectors.http;

import java.net.URI;
import java.net.URISyntaxException;
import java.net.URLDecoder;
import java.net.URLEncoder;
import java.nio.charset.StandardCharsets;
import java.util.Base64;
import java.util.Locale;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * An HTTP URL. {@link URI} checks its syntax, but finds no host in a name with an underscore, as containers often have.
 *
 * @param target the path and query, in ASCII
 */
record Url(Origin origin, @Nullable String userInfo, String target) {
    static final String HOST = "[A-Za-z0-9_.-]+|\\[[0-9A-Fa-f:.]+]";

    private static final Pattern AUTHORITY = Pattern.compile("(?:([^@]*)@)?(" + HOST + ")(?::([0-9]{0,5}))?");
    private static final int MAX_PORT = 65_535;

    /** Its message goes on from "the URL", and quotes no part of it. */
    static final class Invalid extends Exception {
        private static final long serialVersionUID = 1L;

        Invalid(String problem) {
            super(problem);
        }

        String problem() {
            return String.valueOf(getMessage());
        }
    }

    static Url parse(String text) throws Invalid {
        URI uri;
        try {
            uri = new URI(new URI(text).toASCIIString());
        } catch (URISyntaxException e) {
            throw new Invalid("is not valid: " + e.getReason().toLowerCase(Locale.ROOT));
        }
        boolean isSecure = "https".equalsIgnoreCase(uri.getScheme());
        if (!isSecure && !"http".equalsIgnoreCase(uri.getScheme())) {
            throw new Invalid("must start with http:// or https://");
        }
        if (uri.getRawAuthority() == null) {
            throw new Invalid("needs a host");
        }
        Matcher authority = AUTHORITY.matcher(uri.getRawAuthority());
        if (!authority.matches()) {
            throw new Invalid("is not valid: its host or port has an illegal character");
        }
        String digits = authority.group(3);
        int port = digits == null || digits.isEmpty() ? Origin.defaultPort(isSecure) : Integer.parseInt(digits);
        if (port == 0 || port > MAX_PORT) {
            throw new Invalid("is not valid: its port must be from 1 to " + MAX_PORT);
        }
        if (isSecure && authority.group(2).contains("_")) {
            throw new Invalid("has a _ in its host, for which Java's TLS cannot check a certificate; use another name");
        }
        return new Url(
                new Origin(isSecure, authority.group(2), port),
                authority.group(1),
                (uri.getRawPath().isEmpty() ? "/" : uri.getRawPath())
                        + (uri.getRawQuery() == null ? "" : "?" + uri.getRawQuery()));
    }

    Optional<String> basicAuthorization() {
        return Optional.ofNullable(userInfo).map(given -> basic(decode(given.contains(":") ? given : given + ":")));
    }

    static String basic(String userAndPassword) {
        return "Basic " + Base64.getEncoder().encodeToString(userAndPassword.getBytes(StandardCharsets.UTF_8));
    }

    static String encode(String text) {
        return URLEncoder.encode(text, StandardCharsets.UTF_8)
                .replace("+", "%20")
                .replace("*", "%2A");
    }

    static String decode(String text) {
        return URLDecoder.decode(text.replace("+", "%2B"), StandardCharsets.UTF_8);
    }

    @Override
    public String toString() {
        return origin.toString();
    }
}
