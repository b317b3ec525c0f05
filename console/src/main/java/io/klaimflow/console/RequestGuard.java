package io.klaimflow.console;

import java.nio.charset.StandardCharsets;
import java.security.MessageDigest;
import java.util.Locale;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * Keeps out strangers, and the pages of other sites that a user has open in the same browser.
 *
 * @param token the user's, or else the console's own
 */
record RequestGuard(ConsoleSettings access, String token) {
    private static final Pattern HOST = Pattern.compile("(\\[[0-9a-f:.]+]|[a-z0-9._-]+)(?::[0-9]{1,5})?");
    private static final Pattern NUMERIC = Pattern.compile("\\[.*]|[0-9]{1,3}(?:\\.[0-9]{1,3}){3}");

    /** For every request. */
    void checkProvenance(Request request) {
        String host = request.header("Host").orElse("").toLowerCase(Locale.ROOT);
        Matcher parts = HOST.matcher(host);
        if (!parts.matches() || !isOurs(parts.group(1))) {
            throw new HttpError(403, "the console does not answer to this host name; see --allow-host");
        }
        // A proxy in front may speak HTTPS.
        Set<String> own = Set.of("http://" + host, "https://" + host);
        if (request.header("Origin")
                .filter(origin -> !own.contains(origin.toLowerCase(Locale.ROOT)))
                .isPresent()) {
            throw new HttpError(403, "the console does not answer pages of other sites");
        }
    }

    /** Another site can point a name of its own at this machine, but it cannot be served from our address. */
    private boolean isOurs(String name) {
        return name.equals("localhost")
                || NUMERIC.matcher(name).matches()
                || name.equalsIgnoreCase(access.host())
                || access.names().stream().anyMatch(name::equalsIgnoreCase);
    }

    /** Metrics and health hold no tuples, and a scraper cannot know a token that the console has made. */
    boolean admitsMonitor(Request request) {
        return access.token() == null || admits(request);
    }

    boolean admits(Request request) {
        String shown = request.header("Authorization").orElse("").replaceFirst("(?i)^bearer +", "Bearer ");
        return MessageDigest.isEqual(
                shown.getBytes(StandardCharsets.UTF_8), ("Bearer " + token).getBytes(StandardCharsets.UTF_8));
    }
}
