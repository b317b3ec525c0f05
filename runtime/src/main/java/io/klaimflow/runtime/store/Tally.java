package io.klaimflow.runtime.store;

/** How many of a program's instances rest at one position. */
public record Tally(String program, String text, int position, long count) {}
