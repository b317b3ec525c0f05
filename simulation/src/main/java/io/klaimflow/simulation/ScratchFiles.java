package io.klaimflow.simulation;

import io.klaimflow.runtime.model.UserTable;
import io.klaimflow.sql.ScratchTables;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.stream.Stream;

/** SQLite files in a temporary folder. */
final class ScratchFiles implements ScratchDatabases {
    private final Path folder;
    private int count;

    ScratchFiles() {
        try {
            folder = Files.createTempDirectory("klaim-scratch");
        } catch (IOException e) {
            throw new UncheckedIOException(
                    "cannot make a folder for scratch stores in " + System.getProperty("java.io.tmpdir"), e);
        }
    }

    @Override
    public String create() {
        return folder.resolve(count++ + ".db").toString();
    }

    @Override
    public void createTable(String url, UserTable table) {
        ScratchTables.create(Path.of(url), table);
    }

    @Override
    public void close() {
        try (Stream<Path> files = Files.list(folder)) {
            for (Path file : files.toList()) {
                Files.delete(file);
            }
            Files.delete(folder);
        } catch (IOException e) {
            throw new UncheckedIOException("cannot delete the scratch stores in " + folder, e);
        }
    }
}
