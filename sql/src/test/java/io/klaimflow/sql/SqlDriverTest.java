package io.klaimflow.sql;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.klaimflow.runtime.store.StoreException;
import java.nio.file.Path;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class SqlDriverTest {
    @ParameterizedTest
    @ValueSource(
            strings = {
                "sqlite:shop.db",
                "sqlite:///shop.db",
                "jdbc:sqlite:shop.db",
                "file:shop.db",
                "shop.db?mode=rwc",
                ":memory:",
                "mysql://a:hunter2@db/shop",
                "Server=db;Password=hunter2",
                "a:hunter2@db/shop",
                "db:5432",
                "${DATABASE_URL}",
                "$DATABASE_URL"
            })
    void whatOnlyLooksLikeAPathIsRefused(String text) {
        assertThatThrownBy(() -> new SqlDriver().address(text))
                .isInstanceOf(StoreException.Setup.class)
                .hasMessageContaining("SQLite file")
                .hasMessageNotContaining("hunter2");
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "shop.db",
                "data/my shop.db",
                "/var/lib/a=b/shop.db",
                "./file:shop.db",
                "/data/./shop.db?mode=ro",
                "../2026-01-01T10:00.db"
            })
    void aPathIsAFile(String text) {
        assertThat(new SqlDriver().address(text))
                .isEqualTo(Path.of(text).toAbsolutePath().normalize().toString());
    }
}
