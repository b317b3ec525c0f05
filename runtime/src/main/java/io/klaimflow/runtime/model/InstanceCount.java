package io.klaimflow.runtime.model;

/** How many of a program's instances rest at one position. */
public record InstanceCount(String program, String text, int position, long count) {}
