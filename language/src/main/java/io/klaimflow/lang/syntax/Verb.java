package io.klaimflow.lang.syntax;

import java.util.Locale;

/** The ways to look for tuples. */
public enum Verb {
    IN,
    READ,
    INP,
    READP,
    INALL,
    READALL,
    EACH,
    FOR,
    DELETE;

    static Verb spelled(String word) {
        return valueOf(word.toUpperCase(Locale.ROOT));
    }

    public String word() {
        return name().toLowerCase(Locale.ROOT);
    }

    public boolean takes() {
        return this == IN || this == INP || this == INALL;
    }

    public boolean waits() {
        return this == IN || this == READ;
    }
}
