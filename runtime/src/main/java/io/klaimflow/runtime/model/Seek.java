package io.klaimflow.runtime.model;

/** Asks for the oldest {@code rows} rows under a key whose ids are above {@code afterId}. */
public record Seek<K>(K key, long afterId, int rows) {
    /** An {@code afterId} below every id. */
    public static final long START = Long.MIN_VALUE;
}
