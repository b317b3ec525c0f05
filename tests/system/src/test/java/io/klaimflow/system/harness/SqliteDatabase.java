package io.klaimflow.system.harness;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.SQLException;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

record SqliteDatabase(Path file) implements Database {
    @Override
    public String url() {
        return file.toString();
    }

    @Override
    public Connection connect() throws SQLException {
        return DriverManager.getConnection("jdbc:sqlite:" + file + "?busy_timeout=60000");
    }

    @Override
    public Backup backUp() throws IOException {
        Map<Path, byte[]> contents = new HashMap<>();
        for (Path part : parts()) {
            if (Files.exists(part)) {
                contents.put(part, Files.readAllBytes(part));
            }
        }
        return () -> {
            wipe();
            for (Map.Entry<Path, byte[]> part : contents.entrySet()) {
                Files.write(part.getKey(), part.getValue());
            }
        };
    }

    @Override
    public void wipe() throws IOException {
        for (Path part : parts()) {
            Files.deleteIfExists(part);
        }
    }

    private List<Path> parts() {
        return List.of(file, Path.of(file + "-wal"), Path.of(file + "-shm"));
    }
}
