package io.klaimflow.simulation;

import io.klaimflow.runtime.model.UserTable;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.SQLException;

final class SqliteDatabases implements TrialDatabases {
    private final ScratchFiles files = new ScratchFiles();

    @Override
    public String create() {
        return files.create();
    }

    @Override
    public void createTable(String url, UserTable table) {
        files.createTable(url, table);
    }

    @Override
    public Connection connect(String url) throws SQLException {
        return DriverManager.getConnection("jdbc:sqlite:" + url);
    }

    @Override
    public Runnable backUp(String url) {
        copy(url, url + ".backup");
        return () -> copy(url + ".backup", url);
    }

    private static void copy(String from, String to) {
        try {
            Files.copy(Path.of(from), Path.of(to), StandardCopyOption.REPLACE_EXISTING);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    @Override
    public void close() {
        files.close();
    }
}
