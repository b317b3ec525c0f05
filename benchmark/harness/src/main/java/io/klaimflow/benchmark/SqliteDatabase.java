package io.klaimflow.benchmark;

import java.io.IOException;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.SQLException;
import java.util.List;
import java.util.UUID;

/** A SQLite file, with the product's own settings for the log and the cache. */
final class SqliteDatabase extends Database {
    private final Path file;

    private SqliteDatabase(Path file) throws SQLException {
        super(file.toString(), connect(file));
        this.file = file;
    }

    static SqliteDatabase in(Path folder) throws IOException, SQLException {
        return new SqliteDatabase(Files.createTempFile(folder, "store", ".db"));
    }

    private static Connection connect(Path file) throws SQLException {
        Connection connection = DriverManager.getConnection("jdbc:sqlite:" + file.toUri());
        execute(
                connection,
                "PRAGMA busy_timeout = 60000",
                "PRAGMA journal_mode = WAL",
                "PRAGMA synchronous = FULL",
                "PRAGMA cache_size = -131072",
                "PRAGMA wal_autocheckpoint = 4096");
        return connection;
    }

    @Override
    Connection connect() throws SQLException {
        return connect(file);
    }

    /** By SQLite itself: closing a file that this process has read would free the locks of its connections. */
    @Override
    Database copy() throws IOException, SQLException {
        Path copy = file.resolveSibling(UUID.randomUUID() + ".db");
        execute("VACUUM INTO '" + copy.toString().replace("'", "''") + "'");
        // Or the trial's first checkpoint would pay for it.
        try (FileChannel written = FileChannel.open(copy, StandardOpenOption.WRITE)) {
            written.force(true);
        }
        return new SqliteDatabase(copy);
    }

    @Override
    String tupleOf(String fields) {
        return "json_array(" + fields + ")";
    }

    @Override
    String field(int index) {
        return "tuple ->> " + index;
    }

    @Override
    String series(int count) {
        return "(WITH RECURSIVE s (i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM s WHERE i < " + count
                + ") SELECT i FROM s)";
    }

    @Override
    String words(String text) {
        return "json_each('[' || replace(json_quote(" + text + "), ' ', '\",\"') || ']')";
    }

    @Override
    void fill(Input input) throws SQLException {
        execute("PRAGMA ignore_check_constraints = ON", insertion(input), "PRAGMA ignore_check_constraints = OFF");
    }

    @Override
    void checkpoint() throws SQLException {
        execute("PRAGMA wal_checkpoint(TRUNCATE)");
    }

    @Override
    List<ProcessHandle> backends() {
        return List.of();
    }

    @Override
    void drop() throws IOException {
        Files.delete(file);
    }
}
