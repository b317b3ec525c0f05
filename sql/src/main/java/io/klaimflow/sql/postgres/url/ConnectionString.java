package io.klaimflow.sql.postgres.url;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.klaimflow.runtime.store.StoreException;
import java.net.URLDecoder;
import java.util.List;
import java.util.Objects;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.regex.MatchResult;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Splits a URL, or libpq's {@code host=... user=...}, into parameters. No message quotes the text, which may hold a password anywhere. */
final class ConnectionString {
    /** SQLAlchemy names its driver after a plus, and Django's URLs have {@code postgis}. */
    private static final Pattern SCHEME =
            Pattern.compile("(?i)(jdbc:postgresql|postgres(?:ql)?(?:\\+\\w+)?|postgis)://");

    private static final Pattern URL =
            Pattern.compile(SCHEME.pattern() + "(?:([^:/?]*)(?::([^/?]*))?@)?([^/?@]*)(?:/([^?@]*))?(?:\\?(.*))?");
    private static final Pattern SERVER = Pattern.compile("(\\[[\\p{XDigit}:.]+]|[^:]*)(?::(\\d*))?");
    private static final Pattern PARAMETER = Pattern.compile("([\\w-]+)=(.*)");
    private static final Pattern KEYWORD =
            Pattern.compile("\\G\\s*+(\\w+)\\s*=\\s*+(?:'((?:[^'\\\\]|\\\\.)*+)'|((?!')(?:[^\\s\\\\]|\\\\.)*+))\\s*+");
    private static final Pattern FIRST_KEYWORD = Pattern.compile("\\s*(\\w+)\\s*=");

    private static final Pattern DEMAND = Pattern.compile("(?i)ssl(mode|accept)?|channel_?binding|gssencmode");

    private ConnectionString() {}

    static boolean isOne(String text) {
        Matcher keyword = FIRST_KEYWORD.matcher(text);
        return SCHEME.matcher(text).lookingAt() || (keyword.lookingAt() && Parameters.isLibpqs(keyword.group(1)));
    }

    static boolean isJdbc(String text) {
        return text.regionMatches(true, 0, "jdbc:", 0, "jdbc:".length());
    }

    /** Hosts and ports are lists with commas, as libpq has them. What is empty counts as not given, unless it is about security. */
    static SortedMap<String, String> parse(String text) {
        SortedMap<String, String> parameters = SCHEME.matcher(text).lookingAt() ? url(text) : keywords(text);
        parameters
                .entrySet()
                .removeIf(it ->
                        it.getValue().isEmpty() && !DEMAND.matcher(it.getKey()).matches());
        return parameters;
    }

    private static SortedMap<String, String> keywords(String text) {
        SortedMap<String, String> parameters = new TreeMap<>();
        int end = 0;
        for (Matcher pair = KEYWORD.matcher(text); pair.find(); end = pair.end()) {
            String value = Objects.requireNonNullElse(pair.group(2), pair.group(3));
            parameters.put(pair.group(1), value.replaceAll("\\\\(.)", "$1"));
        }
        if (end < text.length()) {
            throw Parameters.refusal(
                    "a connection string looks like host=HOST dbname=DATABASE user=USER; put a value with a space in single quotes");
        }
        return parameters;
    }

    private static SortedMap<String, String> url(String text) {
        MatchResult parts = match(URL, text);
        // JDBC's URLs are encoded as forms are, with + for a space.
        boolean plusIsSpace = isJdbc(text);
        List<MatchResult> servers = Stream.of(parts.group(4).split(",", -1))
                .map(server -> match(SERVER, server))
                .toList();
        SortedMap<String, String> parameters = new TreeMap<>();
        parameters.put("user", decode(parts.group(2), false));
        parameters.put("password", decode(parts.group(3), false));
        parameters.put("host", column(servers, 1));
        parameters.put("port", column(servers, 2));
        parameters.put("dbname", decode(parts.group(5), plusIsSpace));
        for (String pair : Objects.requireNonNullElse(parts.group(6), "").split("&", -1)) {
            if (!pair.isEmpty()) {
                MatchResult parameter = match(PARAMETER, pair);
                parameters.put(parameter.group(1), decode(parameter.group(2), plusIsSpace));
            }
        }
        return parameters;
    }

    private static String column(List<MatchResult> servers, int group) {
        return servers.stream()
                .map(server -> decode(server.group(group), false))
                .collect(Collectors.joining(","));
    }

    private static MatchResult match(Pattern pattern, String text) {
        Matcher matcher = pattern.matcher(text);
        if (!matcher.matches()) {
            throw malformed();
        }
        return matcher;
    }

    private static String decode(@Nullable String text, boolean plusIsSpace) {
        try {
            return text == null ? "" : URLDecoder.decode(plusIsSpace ? text : text.replace("+", "%2B"), UTF_8);
        } catch (IllegalArgumentException e) {
            throw malformed();
        }
    }

    static StoreException malformed() {
        return Parameters.refusal("a PostgreSQL URL looks like postgres://USER:PASSWORD@HOST:PORT/DATABASE?NAME=VALUE;"
                + " in a password, write / as %2F, ? as %3F and % as %25");
    }
}
