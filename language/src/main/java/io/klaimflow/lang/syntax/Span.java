package io.klaimflow.lang.syntax;

/** The characters of a text from {@code start} up to {@code end}. */
public record Span(int start, int end) {}
