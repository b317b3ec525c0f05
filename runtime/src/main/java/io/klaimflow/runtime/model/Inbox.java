package io.klaimflow.runtime.model;

/**
 * Where the tuples of a {@code changes} or {@code webhook} locality wait for its triggers. Unlike a space it belongs to one program, so
 * that two programs which follow a table each get every change.
 */
public record Inbox(String program, String locality) {}
