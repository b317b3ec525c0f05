package io.klaimflow.sql.postgres.url;

import io.klaimflow.lang.syntax.Spelling;
import io.klaimflow.runtime.store.StoreException;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.function.UnaryOperator;
import java.util.stream.Stream;
import org.postgresql.PGProperty;

/** Every parameter that is known, with its environment variable and what it becomes in the driver's properties. */
final class Parameters {

    private interface Rule {
        /** @throws IllegalArgumentException with the rest of a sentence that begins with the parameter's name */
        Map<String, String> properties(String value);
    }

    private static final String[] SSL_MODES = {"disable", "allow", "prefer", "require", "verify-ca", "verify-full"};
    private static final Rule NO_EFFECT = value -> Map.of();
    private static final Map<String, Rule> RULES = new TreeMap<>();

    /** By libpq's name, its variable, or nothing. */
    private static final Map<String, String> VARIABLES = new TreeMap<>();

    static {
        libpq("host", "PGHOST", as("host"));
        libpq("hostaddr", "PGHOSTADDR", as("hostaddr"));
        libpq("port", "PGPORT", as("port"));
        libpq("dbname", "PGDATABASE", as("dbname"));
        libpq("user", "PGUSER", as("user"));
        libpq("password", "PGPASSWORD", as("password"));
        libpq("service", "PGSERVICE", NO_EFFECT);
        // The driver reads ~/.pgpass and PGPASSFILE itself.
        libpq("passfile", "", refused("set PGPASSFILE instead"));
        libpq("options", "PGOPTIONS", as("options"));
        libpq("application_name", "PGAPPNAME", as("ApplicationName"));
        libpq("fallback_application_name", "", NO_EFFECT);
        libpq("client_encoding", "", only("UTF8", "utf8", "UTF-8", "utf-8", "auto"));
        libpq("connect_timeout", "PGCONNECT_TIMEOUT", seconds("connectTimeout"));
        libpq("keepalives", "", value -> Map.of("tcpKeepAlive", Boolean.toString(!value.equals("0"))));
        for (String name : List.of("keepalives_idle", "keepalives_interval", "keepalives_count", "tcp_user_timeout")) {
            libpq(name, "", refused("socketTimeout=SECONDS says how soon a silent server counts as lost"));
        }
        // Of several hosts, the primary is always the one.
        libpq("target_session_attrs", "PGTARGETSESSIONATTRS", only("any", "read-write", "primary"));
        libpq("load_balance_hosts", "PGLOADBALANCEHOSTS", only("disable", "random"));
        libpq("replication", "", only("false", "off", "no", "0"));
        libpq("sslmode", "PGSSLMODE", value -> as("sslmode", SSL_MODES)
                .properties(value.equals("no-verify") ? "require" : value));
        libpq("requiressl", "PGREQUIRESSL", value -> value.startsWith("1") ? Map.of("ssl", "require") : Map.of());
        libpq("sslnegotiation", "PGSSLNEGOTIATION", as("sslNegotiation", "postgres", "direct"));
        libpq("sslrootcert", "PGSSLROOTCERT", as("sslrootcert"));
        libpq("sslcert", "PGSSLCERT", as("sslcert"));
        libpq("sslkey", "PGSSLKEY", as("sslkey"));
        libpq("sslpassword", "", as("sslpassword"));
        libpq("sslcertmode", "PGSSLCERTMODE", only("allow"));
        libpq("sslcompression", "PGSSLCOMPRESSION", only("0"));
        libpq("sslsni", "PGSSLSNI", only("1"));
        libpq("sslcrl", "PGSSLCRL", refused("the driver reads no revocation lists"));
        libpq("sslcrldir", "PGSSLCRLDIR", refused("the driver reads no revocation lists"));
        // Java speaks TLS 1.2 and 1.3.
        libpq("ssl_min_protocol_version", "PGSSLMINPROTOCOLVERSION", only("TLSv1", "TLSv1.1", "TLSv1.2"));
        libpq("ssl_max_protocol_version", "PGSSLMAXPROTOCOLVERSION", only("TLSv1.3"));
        libpq("channel_binding", "PGCHANNELBINDING", as("channelBinding", "disable", "prefer", "require"));
        libpq("require_auth", "PGREQUIREAUTH", as("requireAuth"));
        libpq("requirepeer", "PGREQUIREPEER", refused("it is for Unix sockets"));
        libpq("gssencmode", "PGGSSENCMODE", as("gssEncMode", "disable", "prefer", "require"));
        libpq("krbsrvname", "PGKRBSRVNAME", as("kerberosServerName"));
        libpq("gsslib", "PGGSSLIB", as("gsslib", "auto", "sspi", "gssapi"));
        libpq("gssdelegation", "PGGSSDELEGATION", only("0"));

        // To the JDBC driver and to node-postgres, true asks for a certificate that is checked. Python's drivers give a
        // mode.
        RULES.put("ssl", value -> as("ssl", SSL_MODES)
                .properties(
                        switch (value) {
                            case "true", "1", "" -> "verify-full";
                            case "false", "0" -> "prefer";
                            case "no-verify" -> "require";
                            default -> value;
                        }));
        RULES.put(
                "sslaccept",
                value -> value.equals("strict")
                        ? Map.of("sslmode", "verify-full")
                        : only("accept_invalid_certs").properties(value));
        RULES.put("schema", value -> Map.of("currentSchema", '"' + value.replace("\"", "\"\"") + '"'));
        RULES.put("search_path", as("currentSchema"));
        RULES.put("socket_timeout", seconds("socketTimeout"));
        RULES.put("socketTimeout", seconds("socketTimeout"));
        RULES.put("connectTimeout", seconds("connectTimeout"));
        Stream.of("charset", "encoding").forEach(name -> RULES.put(name, only("utf8", "utf-8", "unicode")));
        RULES.put("targetServerType", only("any", "primary", "master", "preferPrimary"));
        // These are about an ORM's own pool and statements, or a host's bookkeeping.
        Stream.of(
                        "pool",
                        "pool_timeout",
                        "connection_limit",
                        "pool_max_conns",
                        "pool_min_conns",
                        "pgbouncer",
                        "statement_cache_size",
                        "prepared_statements",
                        "serverVersion",
                        "uselibpqcompat",
                        "supa")
                .forEach(name -> RULES.put(name, NO_EFFECT));
        for (PGProperty property : PGProperty.values()) {
            String[] choices = property == PGProperty.REQUIRE_AUTH ? null : property.getChoices();
            if (!property.getName().startsWith("PG")) {
                RULES.putIfAbsent(
                        property.getName(), choices == null ? as(property.getName()) : as(property.getName(), choices));
            }
        }
    }

    private Parameters() {}

    static boolean isLibpqs(String name) {
        return VARIABLES.containsKey(name);
    }

    /** Those that the variables give, by parameter. */
    static SortedMap<String, String> of(Map<String, String> environment) {
        SortedMap<String, String> parameters = new TreeMap<>();
        VARIABLES.forEach((name, variable) -> parameters.put(name, environment.getOrDefault(variable, "")));
        parameters.values().removeIf(String::isEmpty);
        return parameters;
    }

    static String variable(String name) {
        return VARIABLES.getOrDefault(name, name);
    }

    /** @param subject how a message names a parameter */
    static Map<String, String> properties(SortedMap<String, String> parameters, UnaryOperator<String> subject) {
        Map<String, String> properties = new HashMap<>();
        parameters.forEach((name, value) -> {
            Rule rule = RULES.get(name);
            if (rule == null) {
                throw refusal(subject.apply(name) + " is unknown; "
                        + Spelling.hint(name, RULES.keySet(), "PostgreSQL's clients have none of that name"));
            }
            try {
                rule.properties(value)
                        .forEach((property, meaning) -> properties.merge(property, meaning, Parameters::stricter));
            } catch (IllegalArgumentException e) {
                throw refusal(subject.apply(name) + " " + e.getMessage());
            }
        });
        // As in the driver, sslmode says how much is checked. But it cannot take back the demand for TLS.
        Optional.ofNullable(properties.remove("ssl"))
                .ifPresent(demand -> properties.merge(
                        "sslmode",
                        demand,
                        (mode, unused) ->
                                stricter(demand, "require").equals(demand) ? stricter(mode, "require") : mode));
        return properties;
    }

    /** Two names for one setting must not cancel a demand for security. */
    private static String stricter(String one, String other) {
        List<String> modes = List.of(SSL_MODES);
        if (!one.equals(other) && !(modes.contains(one) && modes.contains(other))) {
            throw new IllegalArgumentException("contradicts another name for the same setting");
        }
        return modes.indexOf(one) > modes.indexOf(other) ? one : other;
    }

    static StoreException refusal(String message) {
        return new StoreException.Setup(message, null);
    }

    private static void libpq(String name, String variable, Rule rule) {
        RULES.put(name, rule);
        VARIABLES.put(name, variable);
    }

    private static Rule as(String property, String... choices) {
        return value -> {
            if (choices.length > 0 && Stream.of(choices).noneMatch(value::equalsIgnoreCase)) {
                throw new IllegalArgumentException("can only be " + String.join(", ", choices) + " here");
            }
            return Map.of(
                    property,
                    Stream.of(choices)
                            .filter(value::equalsIgnoreCase)
                            .findFirst()
                            .orElse(value));
        };
    }

    /** It accepts the values that ask for what is done anyway. */
    private static Rule only(String... choices) {
        return value -> {
            as("", choices).properties(value);
            return Map.of();
        };
    }

    private static Rule seconds(String property) {
        return value -> {
            if (!value.matches("\\d{1,6}")) {
                throw new IllegalArgumentException("must be a whole number of seconds");
            }
            return Map.of(property, value);
        };
    }

    private static Rule refused(String why) {
        return value -> {
            throw new IllegalArgumentException("cannot be honoured: " + why);
        };
    }
}
