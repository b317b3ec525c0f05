package io.klaimflow.files.csv;

import java.util.Locale;

/** What the cells of a column become. */
public enum ColumnType {
    /** Decided by the cells. A column keeps this type for as long as they are all empty. */
    AUTO,
    STRING,
    NUMBER,
    INT,
    BOOL,
    JSON;

    boolean isNumeric() {
        return this == NUMBER || this == INT;
    }

    @Override
    public String toString() {
        return name().toLowerCase(Locale.ROOT);
    }
}
