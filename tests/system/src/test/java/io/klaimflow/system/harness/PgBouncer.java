package io.klaimflow.system.harness;

import io.klaimflow.testkit.Postgres;
import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.concurrent.TimeUnit;

/** A PgBouncer in transaction mode, with few connections to the server. The user {@code postgres} has the password {@code right}. */
public final class PgBouncer implements AutoCloseable {
    private final Postgres server;
    private final Process process;
    private final int port;

    public PgBouncer(Postgres server, Path folder) throws IOException, InterruptedException {
        this.server = server;
        try (ServerSocket free = new ServerSocket(0, 0, InetAddress.getLoopbackAddress())) {
            port = free.getLocalPort();
        }
        Path users = Files.writeString(folder.resolve("users"), "\"postgres\" \"right\"\n");
        // It does not run as root.
        Path settings = Files.writeString(folder.resolve("pgbouncer.ini"), """
                [databases]
                * = host=127.0.0.1 port=%d
                [pgbouncer]
                listen_addr = 127.0.0.1
                listen_port = %d
                unix_socket_dir =
                auth_type = md5
                auth_file = %s
                pool_mode = transaction
                default_pool_size = 3
                server_round_robin = 1
                %s
                """.formatted(
                server.port(), port, users, System.getProperty("user.name").equals("root") ? "user = nobody" : ""));
        Path log = folder.resolve("pgbouncer.log");
        process = new ProcessBuilder("pgbouncer", settings.toString())
                .redirectErrorStream(true)
                .redirectOutput(log.toFile())
                .start();
        while (!Files.readString(log).contains("process up")) {
            if (process.waitFor(20, TimeUnit.MILLISECONDS)) {
                throw new AssertionError("PgBouncer has ended:\n" + Files.readString(log));
            }
        }
    }

    /** A new database whose URL leads through the pooler. The test's own connections go straight to the server. */
    public Database newDatabase() {
        return new PostgresDatabase(
                server, server.newDatabase().replace("@127.0.0.1:" + server.port(), ":right@127.0.0.1:" + port));
    }

    @Override
    public void close() {
        process.destroyForcibly().onExit().join();
    }
}
