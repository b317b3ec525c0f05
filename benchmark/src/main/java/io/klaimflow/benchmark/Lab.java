package io.klaimflow.benchmark;

import io.klaimflow.testkit.Postgres;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.SQLException;
import java.time.Duration;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Gives each trial a folder and a database of its own, and removes them after it. */
final class Lab {
    enum Kind {
        SQLITE("SQLite"),
        POSTGRES("PostgreSQL");

        final String title;

        Kind(String title) {
            this.title = title;
        }
    }

    private final List<String> launcher;
    private final String javaOptions;
    private final Duration patience;
    private @Nullable Postgres postgres;

    Lab(List<String> launcher, String javaOptions, Duration patience) {
        this.launcher = launcher;
        this.javaOptions = javaOptions;
        this.patience = patience;
    }

    /** Lets the launcher build the product, which must not happen in a trial. */
    void prepare() throws IOException, InterruptedException {
        Process process = new ProcessBuilder(
                        Stream.concat(launcher.stream(), Stream.of("--help")).toList())
                .redirectOutput(ProcessBuilder.Redirect.DISCARD)
                .redirectError(ProcessBuilder.Redirect.INHERIT)
                .start();
        if (process.waitFor() != 0) {
            throw new Failure(String.join(" ", launcher) + " ended with status " + process.exitValue());
        }
    }

    Map<Quantity, Double> run(Trial trial, Kind kind) throws IOException, SQLException, InterruptedException {
        Path folder = Files.createTempDirectory("klaim-benchmark");
        try (Database database = create(kind, folder)) {
            return trial.run(database, new Klaim(launcher, javaOptions, patience, folder, database.url()));
        } finally {
            try (Stream<Path> files = Files.walk(folder)) {
                for (Path file : files.sorted(Comparator.reverseOrder()).toList()) {
                    Files.delete(file);
                }
            }
        }
    }

    private Database create(Kind kind, Path folder) throws SQLException {
        if (kind == Kind.SQLITE) {
            return new SqliteDatabase(folder.resolve("store.db"));
        }
        if (postgres == null) {
            postgres = Postgres.start(true);
        }
        return new PostgresDatabase(postgres, postgres.newDatabase());
    }
}
