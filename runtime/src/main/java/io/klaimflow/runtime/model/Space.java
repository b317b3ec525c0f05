package io.klaimflow.runtime.model;

import io.klaimflow.lang.code.Locality;
import org.jspecify.annotations.Nullable;

/**
 * Where an action acts: a table of tuples, unless its kind says otherwise.
 *
 * @param name the locality's
 */
public record Space(String name, Locality.Kind kind) implements Comparable<Space> {
    /** All fresh spaces share this one, which every store has: each tuple is kept behind the name of its space. */
    public static final Space FRESH = new Space("~");

    public Space(String name) {
        this(name, new Locality.Sql());
    }

    /** A table's kind has lists, and each action finds its cache by its space. */
    @Override
    public int hashCode() {
        return name.hashCode();
    }

    @Override
    public boolean equals(@Nullable Object other) {
        return other instanceof Space space && name.equals(space.name) && kind.equals(space.kind);
    }

    public boolean isSql() {
        return kind instanceof Locality.Sql;
    }

    /** Whether its tuples are in a database. */
    public boolean isStored() {
        return isSql() || isUserTable();
    }

    /** Whether its tuples wait in an {@link Inbox}. */
    public boolean isInbound() {
        return kind instanceof Locality.Inbound;
    }

    public boolean isUserTable() {
        return kind instanceof Locality.Table;
    }

    /** Tells it from what another text of the program declares under the same name. Queues of waiters are named after it. */
    public String code() {
        return kind instanceof Locality.Table table
                ? name + (table.queue() ? " queue" : " table") + table.columns() + table.keys()
                : name;
    }

    @Override
    public int compareTo(Space other) {
        return code().compareTo(other.code());
    }
}
