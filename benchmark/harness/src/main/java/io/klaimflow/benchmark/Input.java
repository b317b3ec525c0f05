package io.klaimflow.benchmark;

/**
 * Tuples that one SQL statement puts into a space.
 *
 * @param fields the fields of tuple {@code i}, counted from 1, as SQL that both databases understand
 */
record Input(String space, int count, String fields) {}
