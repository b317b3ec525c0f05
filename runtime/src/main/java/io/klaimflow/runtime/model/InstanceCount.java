package io.klaimflow.runtime.model;

/** How many of a program's instances rest at one position. */
public record InstanceCount(String program, String text, int position, long count) {
    /** Where they rest. Commands move an instance only to a later kind, so reading in this order misses none. */
    public enum Kind {
        CALLING,
        WAITING,
        DEAD,
        READY,
        /** Not instances, but keys that are in use, by their trigger. */
        KEYS,
        JOINS,
        /** The tuples behind those keys. */
        HELD
    }
}
