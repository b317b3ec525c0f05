package io.klaimflow.lang.value;

/**
 * A comparison of a tuple's field with a value that is known beforehand, by which a store can pass over tuples. A list of them
 * is the leading conjuncts of a {@code where}, in order.
 *
 * @param field counted from 0
 */
public record Bound(int field, Relation relation, Value value) {
    /** A strict comparison is given as the one that allows equality too, since the whole condition is evaluated afterwards. */
    public enum Relation {
        EQUAL,
        NOT_EQUAL,
        AT_MOST,
        AT_LEAST
    }
}
