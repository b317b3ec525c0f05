package io.klaimflow.files;

import java.util.Locale;

/** What the cells of a column become. */
public enum ColumnType {
    /** Decided by the cells. */
    AUTO,
    STRING,
    NUMBER,
    INT,
    BOOL,
    JSON;

    @Override
    public String toString() {
        return name().toLowerCase(Locale.ROOT);
    }
}
