package io.klaimflow.sql.postgres.url;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.net.URLEncoder;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Properties;
import java.util.Set;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.postgresql.Driver;

/** Where a PostgreSQL database is, and how to log in. As in libpq, the text outranks a service, and that the environment. */
public final class PostgresUrl {
    private static final Pattern SECRET = Pattern.compile("(?i)password|secret|token");

    /** They lead to the database. A JDBC URL says all of that itself, so for it their variables do not count. */
    private static final Set<String> PLACE = Set.of("host", "hostaddr", "port", "dbname", "user");

    private final List<String> servers;
    private final String database;
    private final Map<String, String> properties;
    private final SortedMap<String, String> given;

    private PostgresUrl(Map<String, String> settings, SortedMap<String, String> given) {
        this.servers = servers(settings);
        this.database = encode(settings.getOrDefault("dbname", settings.getOrDefault("user", "")));
        this.properties = new HashMap<>(settings);
        this.given = given;
        properties.keySet().removeAll(Set.of("host", "hostaddr", "port", "dbname"));
    }

    public static boolean isOne(String text) {
        return ConnectionString.isOne(text);
    }

    /** Whether an environment variable of this name stands for a parameter. */
    public static boolean isVariable(String name) {
        return !Parameters.of(Map.of(name, "set")).isEmpty();
    }

    /** @throws StoreException.Setup naming what is unknown or cannot be honoured */
    public static PostgresUrl parse(String text, Map<String, String> environment) {
        SortedMap<String, String> given = ConnectionString.parse(text.stripTrailing());
        SortedMap<String, String> variables = Parameters.of(environment);
        if (ConnectionString.isJdbc(text)) {
            variables
                    .keySet()
                    .removeIf(name -> PLACE.contains(name) || name.equals("service") || name.equals("options"));
        }
        ClientFiles files = new ClientFiles(environment);
        String serviceName = given.getOrDefault("service", variables.get("service"));
        SortedMap<String, String> service = serviceName == null ? new TreeMap<>() : files.service(serviceName);
        service.keySet().removeAll(given.keySet());
        variables.keySet().removeIf(name -> given.containsKey(name) || service.containsKey(name));

        Map<String, String> settings = new HashMap<>(Parameters.properties(variables, Parameters::variable));
        settings.putAll(Parameters.properties(service, name -> "the service's parameter " + name));
        settings.putAll(Parameters.properties(given, name -> "the parameter " + name));
        files.completeTls(settings);
        return new PostgresUrl(settings, given);
    }

    /** The {@link #address} of a database that the driver has reached by a URL in any of its spellings. */
    public static String addressOf(String jdbcUrl, String user, String database, String schema) {
        Properties parsed = Objects.requireNonNull(Driver.parseURL(jdbcUrl, null));
        return new PostgresUrl(
                        Map.of(
                                "host",
                                parsed.getProperty("PGHOST"),
                                "port",
                                parsed.getProperty("PGPORT"),
                                "dbname",
                                database,
                                "user",
                                user),
                        new TreeMap<>(schema.equals("public") ? Map.of() : Map.of("currentSchema", schema)))
                .address();
    }

    private static List<String> servers(Map<String, String> settings) {
        if (settings.containsKey("host") && settings.containsKey("hostaddr")) {
            throw Parameters.refusal("hostaddr cannot be honoured beside a host; give one of the two");
        }
        String[] hosts = settings.getOrDefault("host", settings.getOrDefault("hostaddr", ""))
                .split(",", -1);
        String[] ports = settings.getOrDefault("port", "").split(",", -1);
        if (ports.length != 1 && ports.length != hosts.length) {
            throw Parameters.refusal("give one port, or one for each host");
        }
        return IntStream.range(0, hosts.length)
                .mapToObj(i -> server(hosts[i], ports[ports.length == 1 ? 0 : i]))
                .toList();
    }

    private static String server(String host, String port) {
        if (host.isEmpty() || host.startsWith("/") || host.startsWith("@")) {
            throw Parameters.refusal(
                    "PostgreSQL cannot be reached through a Unix socket; name a host, such as localhost");
        }
        String name = host.contains(":") && !host.startsWith("[") ? "[" + host + "]" : host;
        int number = port.isEmpty() ? 5432 : port.matches("\\d{1,5}") ? Integer.parseInt(port) : 0;
        if (!name.matches("[\\w.-]+|\\[[\\p{XDigit}:.]+]") || number < 1 || number > 65_535) {
            throw ConnectionString.malformed();
        }
        return name.toLowerCase(Locale.ROOT) + ":" + number;
    }

    /** Without secrets, and with the parameters in order. */
    public String address() {
        String query = given.entrySet().stream()
                .filter(entry -> !PLACE.contains(entry.getKey())
                        && !SECRET.matcher(entry.getKey()).find())
                .map(entry -> entry.getKey() + "=" + encode(entry.getValue()))
                .collect(Collectors.joining("&"));
        String user = properties.get("user");
        return "postgres://" + (user == null ? "" : encode(user) + "@") + String.join(",", servers) + "/" + database
                + (query.isEmpty() ? "" : "?" + query);
    }

    /** One for each host. They have no parameters, because the driver logs a URL that it dislikes. */
    public List<String> jdbcUrls() {
        return servers.stream()
                .map(server -> "jdbc:postgresql://" + server + "/" + database)
                .toList();
    }

    /** In the driver's words. */
    public Map<String, String> properties() {
        return properties;
    }

    /** The setting that chooses the schema, if it is one that format 1's release took no notice of. */
    public Optional<String> onceIgnoredSchemaSetting() {
        boolean byVariable = !given.containsKey("options")
                && properties.getOrDefault("options", "").contains("search_path");
        return Stream.of("schema", "search_path")
                .filter(name -> given.containsKey(name))
                .map(name -> name + "=")
                .findFirst()
                .or(() -> Optional.of("PGOPTIONS").filter(name -> byVariable && !given.containsKey("currentSchema")));
    }

    private static String encode(String text) {
        return URLEncoder.encode(text, UTF_8).replace("+", "%20");
    }
}
