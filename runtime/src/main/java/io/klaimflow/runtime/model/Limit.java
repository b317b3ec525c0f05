package io.klaimflow.runtime.model;

/** How much to read. Reading stops after the row that passes {@code bytes}, so one row always fits. */
public record Limit(int rows, long bytes) {}
