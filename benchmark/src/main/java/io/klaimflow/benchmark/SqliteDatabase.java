package io.klaimflow.benchmark;

import java.nio.file.Path;
import java.sql.DriverManager;
import java.sql.SQLException;
import java.util.List;

/** A SQLite file, with the product's own settings for the log and the cache. */
final class SqliteDatabase extends Database {
    SqliteDatabase(Path file) throws SQLException {
        super(file.toString(), DriverManager.getConnection("jdbc:sqlite:" + file.toUri()));
        execute(
                "PRAGMA busy_timeout = 60000",
                "PRAGMA journal_mode = WAL",
                "PRAGMA synchronous = FULL",
                "PRAGMA cache_size = -32768");
    }

    @Override
    String tupleOf(String fields) {
        return "json_array(" + fields + ")";
    }

    @Override
    String series(int count) {
        return "(WITH RECURSIVE s (i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM s WHERE i < " + count
                + ") SELECT i FROM s)";
    }

    @Override
    void checkpoint() throws SQLException {
        execute("PRAGMA wal_checkpoint(TRUNCATE)");
    }

    @Override
    List<ProcessHandle> backends() {
        return List.of();
    }
}
