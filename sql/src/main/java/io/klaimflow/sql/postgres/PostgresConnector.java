package io.klaimflow.sql.postgres;

import io.klaimflow.runtime.store.StoreException;
import io.klaimflow.sql.postgres.url.PostgresUrl;
import java.sql.Connection;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.Properties;
import java.util.Set;
import java.util.logging.Level;
import java.util.logging.Logger;
import org.postgresql.Driver;
import org.postgresql.PGConnection;

/** Connects to the one of a URL's hosts that takes writes. */
final class PostgresConnector {
    /** It logs what the exception says too. It is held here, since a logger that nobody holds forgets its level. */
    private static final Logger VERIFIER_LOG = Logger.getLogger("org.postgresql.ssl.PGjdbcHostnameVerifier");

    private static final String GREETING =
            "SELECT pg_backend_pid(), pg_is_in_recovery() OR current_setting('transaction_read_only')::boolean";

    /** The schema of a store at one of the usual places, if there is none along the search path that is asked for. */
    private static final String OTHER_STORE = """
            WITH usual AS MATERIALIZED (
              SELECT nspname FROM pg_class c JOIN pg_namespace n ON n.oid = relnamespace
              WHERE relname = 'klaim_store' AND (pg_table_is_visible(c.oid) OR nspname IN ('public', current_user)) LIMIT 1)
            SELECT nspname FROM usual WHERE CASE
              WHEN set_config('search_path', coalesce(?, current_setting('search_path')), nspname IS NOT NULL) IS NOT NULL
              THEN to_regclass('klaim_store') IS NULL END""";

    private final PostgresUrl url;
    private final Properties properties = new Properties();
    private final List<String> hosts;
    private final int silenceMillis;
    private volatile int lastHost;

    /** A lone standby serves a command that only reads. But once there was a primary, a standby's older rows would look like a restore. */
    private volatile boolean needsPrimary;

    PostgresConnector(PostgresUrl url) {
        this.url = url;
        this.hosts = url.jdbcUrls();
        this.needsPrimary = hosts.size() > 1;
        properties.setProperty("ApplicationName", PostgresSession.APPLICATION);
        properties.setProperty("connectTimeout", "10");
        properties.setProperty("socketTimeout", Integer.toString(PostgresSession.SILENCE_SECONDS));
        properties.setProperty("tcpKeepAlive", "true");
        properties.putAll(url.properties());
        // A server that has frozen still accepts connections, so logging in gets no longer than connecting does.
        silenceMillis =
                1000 * Math.min(Integer.parseInt(properties.getProperty("socketTimeout")), Integer.MAX_VALUE / 1000);
        properties.setProperty("socketTimeout", properties.getProperty("connectTimeout"));
        // A pooler would refuse it here, so each transaction sets it.
        properties.remove("currentSchema");
        if (VERIFIER_LOG.getLevel() == null) {
            VERIFIER_LOG.setLevel(Level.OFF);
        }
    }

    /** As in libpq, a host that is out of reach is passed over, and one that refuses the login is not. */
    Connection connect(boolean create) {
        Set<String> problems = new LinkedHashSet<>();
        int first = lastHost;
        for (int i = 0; i < hosts.size(); i++) {
            int host = (first + i) % hosts.size();
            try {
                Connection connection = connect(hosts.get(host), create);
                lastHost = host;
                return connection;
            } catch (StoreException.Outage outage) {
                if (hosts.size() == 1) {
                    throw outage;
                }
                problems.add(String.valueOf(outage.getMessage())
                        .substring(url.address().length() + ": ".length()));
            }
        }
        throw new StoreException.Outage(
                url.address() + ": no host is a primary that answers (" + String.join("; ", problems) + ")", null);
    }

    private Connection connect(String host, boolean create) {
        try {
            Connection connection = Objects.requireNonNull(new Driver().connect(host, properties));
            try {
                greet(connection);
                connection.setNetworkTimeout(Runnable::run, silenceMillis);
                return connection;
            } catch (SQLException | RuntimeException e) {
                try (connection) {
                    throw e;
                }
            }
        } catch (SQLException e) {
            if (!create && PostgresErrors.NO_DATABASE.equals(e.getSQLState())) {
                throw new StoreException.Absent("there is no database at " + url.address());
            }
            throw PostgresErrors.connectFailure(url.address(), e);
        }
    }

    private void greet(Connection connection) throws SQLException {
        try (Statement statement = connection.createStatement();
                ResultSet row = statement.executeQuery(GREETING)) {
            row.next();
            PGConnection driver = connection.unwrap(PGConnection.class);
            // A pooler makes up the process id that it announces, and the next transaction may meet a server that has
            // prepared nothing.
            if (row.getInt(1) != driver.getBackendPID() && !properties.containsKey("prepareThreshold")) {
                driver.setPrepareThreshold(0);
            }
            if (row.getBoolean(2) && needsPrimary) {
                throw new StoreException.Outage(url.address() + ": the server is a standby, or read-only", null);
            }
            needsPrimary |= !row.getBoolean(2);
        }
        Optional<String> setting = url.onceIgnoredSchemaSetting();
        if (setting.isPresent()) {
            refuseSecondStore(connection, setting.get());
        }
    }

    /** A release that took no notice of the setting has kept this URL's store elsewhere, and a new one would repeat its work. */
    private void refuseSecondStore(Connection connection, String setting) throws SQLException {
        try (PreparedStatement statement = connection.prepareStatement(OTHER_STORE)) {
            statement.setString(1, url.properties().get("currentSchema"));
            try (ResultSet row = statement.executeQuery()) {
                if (row.next()) {
                    throw new StoreException.Setup(
                            url.address() + ": there is a store in the schema " + row.getString(1) + ", and none where "
                                    + setting + " leads. Remove " + setting
                                    + " to use that store, or write currentSchema= in the URL to make another",
                            null);
                }
            }
        }
    }
}
