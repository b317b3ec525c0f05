package io.klaimflow.benchmark;

/** A kind of database. */
enum Kind {
    SQLITE("SQLite"),
    POSTGRES("PostgreSQL");

    final String title;

    Kind(String title) {
        this.title = title;
    }
}
