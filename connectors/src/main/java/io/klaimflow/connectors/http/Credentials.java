package io.klaimflow.connectors.http;

import java.util.Comparator;
import java.util.List;
import java.util.function.Predicate;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** What a request carries that its reply must not repeat. A short text would be found where it has nothing to do with it. */
final class Credentials {
    private static final int SHORTEST_IN_HEADER = 8;
    private static final int SHORTEST_IN_DATA = 16;
    private static final Pattern HEADER =
            Pattern.compile("(?i).*(authorization|cookie|secret|token|password|api-?key).*");

    private Credentials() {}

    static boolean areInHeader(String name) {
        return HEADER.matcher(name).matches();
    }

    /** The long parts of a URL's path and query, its {@code {field}}s aside. */
    static List<String> inTarget(String target) {
        return parts(target, "\\{[^}]*}|[/?&=]", SHORTEST_IN_DATA).toList();
    }

    /** For the body of an error. */
    static String censor(String text, Request request, List<String> inUrl) {
        return without(text, Stream.concat(inHeaders(request, name -> true, SHORTEST_IN_HEADER), inUrl.stream()));
    }

    /** For a body that the program works with, and which may well hold what the program has sent. */
    static String censorData(String text, Request request, Predicate<String> isSitesOwn) {
        return without(text, inHeaders(request, isSitesOwn, SHORTEST_IN_DATA));
    }

    private static Stream<String> inHeaders(Request request, Predicate<String> counts, int shortest) {
        return request.headers().entrySet().stream()
                .filter(header -> areInHeader(header.getKey()) && counts.test(header.getKey()))
                .flatMap(header -> parts(header.getValue(), "[\\s;]|=(?=[^=])", shortest));
    }

    private static String without(String text, Stream<String> secrets) {
        return secrets.flatMap(secret -> Stream.of(secret, secret.replace("/", "\\/")))
                .sorted(Comparator.comparingInt(String::length).reversed())
                .reduce(text, (rest, secret) -> rest.replace(secret, "***"));
    }

    private static Stream<String> parts(String text, String separator, int shortest) {
        return Stream.of(text.split(separator, -1)).filter(part -> part.length() >= shortest);
    }
}
