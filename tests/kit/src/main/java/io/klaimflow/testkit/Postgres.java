package io.klaimflow.testkit;

import io.zonky.test.db.postgres.embedded.EmbeddedPostgres;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.URI;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.nio.file.attribute.PosixFilePermissions;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.SQLException;
import java.sql.Statement;
import java.time.Duration;
import java.util.Comparator;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.logging.Level;
import java.util.logging.Logger;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** A PostgreSQL server in a temporary directory. It stops, at the latest, when the JVM does. */
public final class Postgres implements AutoCloseable {
    private static final String HOST = "127.0.0.1";

    /** Held here, since a logger that nobody holds forgets its level. */
    private static final Logger LIBRARY_LOG = Logger.getLogger("io.zonky");

    private static @Nullable Postgres shared;

    private final Path directory;
    private final boolean durable;
    private final AtomicInteger databases = new AtomicInteger();
    private final int port;
    private EmbeddedPostgres server;

    private Postgres(Path directory, boolean durable) throws IOException {
        this.durable = durable;
        this.directory = directory;
        server = launch(directory, durable, 0);
        port = server.getPort();
        Runtime.getRuntime().addShutdownHook(new Thread(this::close));
    }

    /** The one server of this JVM, without fsync. Do not close or restart it. */
    public static synchronized Postgres shared() {
        if (shared == null) {
            shared = start(false);
        }
        return shared;
    }

    /** @param durable whether commits wait for the disk */
    public static Postgres start(boolean durable) {
        try {
            return new Postgres(Files.createTempDirectory("klaim-postgres"), durable);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    /** Starts a streaming standby. It begins as a copy of this server, which is stopped for that. */
    public synchronized Postgres standby() throws IOException {
        server.close();
        Path copy = Files.createTempDirectory("klaim-standby");
        try (Stream<Path> files = Files.walk(directory)) {
            for (Path file : files.skip(1).toList()) {
                Files.copy(file, copy.resolve(directory.relativize(file)), StandardCopyOption.COPY_ATTRIBUTES);
            }
        }
        server = launch(directory, durable, port);
        Files.createFile(copy.resolve("standby.signal"));
        Postgres standby = new Postgres(copy, durable);
        standby.set("primary_conninfo", "host=" + HOST + " port=" + port + " user=postgres");
        return standby;
    }

    /** Makes a standby the primary, and waits until it is. */
    public void promote() {
        administer("SELECT pg_promote()");
    }

    /** Changes a setting, and has the server read its configuration files again, which it does soon after. */
    public void set(String setting, String value) {
        administer("ALTER SYSTEM SET " + setting + " = '" + value + "'");
        administer("SELECT pg_reload_conf()");
    }

    /** Writes a file of the data directory, for the server's user alone. */
    public void write(String name, String text) throws IOException {
        Files.setPosixFilePermissions(
                Files.writeString(directory.resolve(name), text), PosixFilePermissions.fromString("rw-------"));
    }

    private static EmbeddedPostgres launch(Path directory, boolean durable, int port) throws IOException {
        LIBRARY_LOG.setLevel(Level.WARNING);
        return EmbeddedPostgres.builder()
                .setDataDirectory(directory)
                .setCleanDataDirectory(false)
                .setRegisterShutdownHook(false)
                .setPort(port)
                .setPGStartupWait(Duration.ofSeconds(90))
                .setServerConfig("listen_addresses", HOST)
                .setServerConfig("unix_socket_directories", "")
                .setServerConfig("max_connections", "300")
                .setServerConfig("fsync", durable ? "on" : "off")
                // Also without fsync, or a restart would lose commits that were acknowledged.
                .setServerConfig("synchronous_commit", "on")
                .start();
    }

    public int port() {
        return port;
    }

    /** The {@code postgres://} URL of a new, empty database. */
    public String newDatabase() {
        return cloneOf("template0");
    }

    /** A plain connection in auto-commit mode, to a database of this server. */
    public Connection connect(String url) throws SQLException {
        return connectTo(database(url));
    }

    /** The URL of a copy of the database. Connections to the original are ended first. */
    public String copyOf(String url) {
        disconnect(database(url));
        return cloneOf(database(url));
    }

    /** Puts the database back as it was when {@link #copyOf} made the copy. */
    public void restore(String url, String copy) {
        disconnect(database(copy));
        drop(url);
        administer("CREATE DATABASE " + database(url) + " TEMPLATE " + database(copy));
    }

    /** Removes the database, and ends the connections to it. */
    public void drop(String url) {
        administer("DROP DATABASE " + database(url) + " WITH (FORCE)");
    }

    /** Has the server {@link #crash}, and starts it on the same port and data. */
    public synchronized void restart() {
        crash();
        try {
            server = launch(directory, durable, port);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    /** Stops the server at once, with no checkpoint. */
    public synchronized void crash() {
        if (!Files.exists(directory.resolve("postmaster.pid"))) {
            return;
        }
        try {
            String pid = Files.readAllLines(directory.resolve("postmaster.pid")).get(0);
            // SIGQUIT is the immediate shutdown, which neither the library nor ProcessHandle can send.
            new ProcessBuilder("sh", "-c", "kill -QUIT " + Long.parseLong(pid))
                    .start()
                    .onExit()
                    .join();
            while (Files.exists(directory.resolve("postmaster.pid"))) {
                Thread.sleep(10);
            }
            // It would log its failure to stop a server that is down already.
            LIBRARY_LOG.setLevel(Level.OFF);
            server.close();
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
            throw new IllegalStateException("interrupted while stopping PostgreSQL", e);
        }
    }

    @Override
    public synchronized void close() {
        if (!Files.exists(directory)) {
            return;
        }
        try {
            server.close();
            try (Stream<Path> files = Files.walk(directory)) {
                for (Path file : files.sorted(Comparator.reverseOrder()).toList()) {
                    Files.deleteIfExists(file);
                }
            }
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    private String cloneOf(String template) {
        String name = "test" + databases.incrementAndGet();
        administer("CREATE DATABASE " + name + " TEMPLATE " + template);
        return "postgres://postgres@" + HOST + ":" + port + "/" + name;
    }

    private void disconnect(String database) {
        administer("SELECT pg_terminate_backend(pid, 5000) FROM pg_stat_activity WHERE datname = '" + database + "'");
    }

    private void administer(String sql) {
        try (Connection connection = connectTo("postgres");
                Statement statement = connection.createStatement()) {
            statement.execute(sql);
        } catch (SQLException e) {
            throw new IllegalStateException(sql + ": " + e.getMessage(), e);
        }
    }

    private Connection connectTo(String database) throws SQLException {
        return DriverManager.getConnection("jdbc:postgresql://" + HOST + ":" + port + "/" + database, "postgres", "");
    }

    private static String database(String url) {
        return URI.create(url).getPath().substring(1);
    }
}
