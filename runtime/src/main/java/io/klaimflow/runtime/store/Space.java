package io.klaimflow.runtime.store;

/** A table of tuples. */
public record Space(String name) implements Comparable<Space> {
    /** All fresh spaces share this one, which every store has: each tuple is kept behind the name of its space. */
    public static final Space FRESH = new Space("~");

    @Override
    public int compareTo(Space other) {
        return name.compareTo(other.name);
    }
}
