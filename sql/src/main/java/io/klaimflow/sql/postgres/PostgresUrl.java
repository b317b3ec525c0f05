package io.klaimflow.sql.postgres;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.klaimflow.runtime.store.StoreException;
import java.net.URLDecoder;
import java.net.URLEncoder;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Properties;
import java.util.Set;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.regex.MatchResult;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.postgresql.Driver;

/** Where a PostgreSQL database is, and how to log in. No message quotes the URL, which may hold a password anywhere. */
public final class PostgresUrl {
    private static final Pattern SCHEME = Pattern.compile("(?i)(jdbc:postgresql|postgres|postgresql)://");
    private static final String HOST = "(?:[\\w.-]+|\\[[\\p{XDigit}:.]+])(?::\\d{1,5})?";
    private static final Pattern URL = Pattern.compile(SCHEME.pattern() + "(?:([^:/?]*)(?::([^/?]*))?@)?(" + HOST
            + "(?:," + HOST + ")*)(?:/([^?@]*))?(?:\\?(.*))?");
    private static final Pattern PARAMETER = Pattern.compile("(\\w+)=(.*)");
    private static final Pattern SECRET = Pattern.compile("(?i)password|secret|token");
    private static final Pattern PORT = Pattern.compile(":(\\d+)$");
    private static final Set<String> MISPLACED = Set.of("host", "hostaddr", "port", "dbname");

    private final String hostsAndDatabase;
    private final SortedMap<String, String> parameters;

    private PostgresUrl(String hostsAndDatabase, SortedMap<String, String> parameters) {
        this.hostsAndDatabase = hostsAndDatabase;
        this.parameters = parameters;
    }

    public static boolean isOne(String url) {
        return SCHEME.matcher(url).lookingAt();
    }

    public static PostgresUrl parse(String url) {
        MatchResult parts = match(URL, url);
        // JDBC's URLs are encoded as forms are, with + for a space.
        boolean plusIsSpace = parts.group(1).contains(":");
        SortedMap<String, String> parameters = new TreeMap<>();
        if (parts.group(2) != null && !parts.group(2).isEmpty()) {
            parameters.put("user", decode(parts.group(2), false));
        }
        if (parts.group(3) != null) {
            parameters.put("password", decode(parts.group(3), false));
        }
        for (String pair : Objects.requireNonNullElse(parts.group(6), "").split("&", -1)) {
            if (!pair.isEmpty()) {
                MatchResult parameter = match(PARAMETER, pair);
                if (MISPLACED.contains(parameter.group(1))) {
                    throw malformed();
                }
                parameters.put(parameter.group(1), decode(parameter.group(2), plusIsSpace));
            }
        }
        String database = decode(Objects.requireNonNullElse(parts.group(5), ""), plusIsSpace);
        String hosts = Stream.of(parts.group(4).split(",", -1))
                .map(PostgresUrl::withPort)
                .collect(Collectors.joining(","));
        return new PostgresUrl(
                hosts + "/" + encode(database.isEmpty() ? parameters.getOrDefault("user", "") : database), parameters);
    }

    /** The {@link #address} of a database that the driver has reached by a URL in any of its spellings. */
    static String addressOf(String jdbcUrl, String user, String database, String schema) {
        Properties parsed = Objects.requireNonNull(Driver.parseURL(jdbcUrl, null));
        String[] hosts = parsed.getProperty("PGHOST").split(",", -1);
        String[] ports = parsed.getProperty("PGPORT").split(",", -1);
        String servers = IntStream.range(0, hosts.length)
                .mapToObj(i -> withPort(hosts[i] + ":" + ports[i]))
                .collect(Collectors.joining(","));
        SortedMap<String, String> parameters = new TreeMap<>(Map.of("user", user));
        if (!schema.equals("public")) {
            parameters.put("currentSchema", schema);
        }
        return new PostgresUrl(servers + "/" + encode(database), parameters).address();
    }

    private static String withPort(String host) {
        Optional<Integer> port = PORT.matcher(host).results().findFirst().map(found -> Integer.valueOf(found.group(1)));
        if (port.isPresent() && (port.get() < 1 || port.get() > 65_535)) {
            throw malformed();
        }
        return host.toLowerCase(Locale.ROOT) + (port.isPresent() ? "" : ":5432");
    }

    /** Without secrets, and with the parameters in order. */
    String address() {
        String query = parameters.entrySet().stream()
                .filter(entry -> !entry.getKey().equals("user")
                        && !SECRET.matcher(entry.getKey()).find())
                .map(entry -> entry.getKey() + "=" + encode(entry.getValue()))
                .collect(Collectors.joining("&"));
        String user = parameters.get("user");
        return "postgres://" + (user == null ? "" : encode(user) + "@") + hostsAndDatabase
                + (query.isEmpty() ? "" : "?" + query);
    }

    /** It has no parameters, because the driver logs a URL that it dislikes. */
    String jdbcUrl() {
        return "jdbc:postgresql://" + hostsAndDatabase;
    }

    Map<String, String> parameters() {
        return parameters;
    }

    private static MatchResult match(Pattern pattern, String text) {
        var matcher = pattern.matcher(text);
        if (!matcher.matches()) {
            throw malformed();
        }
        return matcher;
    }

    private static String encode(String text) {
        return URLEncoder.encode(text, UTF_8).replace("+", "%20");
    }

    private static String decode(String text, boolean plusIsSpace) {
        try {
            return URLDecoder.decode(plusIsSpace ? text : text.replace("+", "%2B"), UTF_8);
        } catch (IllegalArgumentException e) {
            throw malformed();
        }
    }

    private static StoreException malformed() {
        return new StoreException.Setup(
                "a PostgreSQL URL looks like postgres://USER:PASSWORD@HOST:PORT/DATABASE?NAME=VALUE;"
                        + " in a password, write / as %2F, ? as %3F and % as %25",
                null);
    }
}
