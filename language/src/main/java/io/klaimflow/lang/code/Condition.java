package io.klaimflow.lang.code;

import java.util.List;

/**
 * A {@code where}. It sees the names that its template binds.
 *
 * @param comparisons the first of the tests that {@code and} joins, for as long as each compares a field with a value that is
 *     known beforehand
 */
public record Condition(Expression test, List<Comparison> comparisons) {
    /** {@code field operator value}. */
    public record Comparison(int field, Operator operator, Expression value) {}
}
