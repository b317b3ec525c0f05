package io.klaimflow.api;

/** A field of a {@link Template} that stands for any value of a type. */
public enum Formal {
    /** Anything, {@code null} included: the language's {@code _}. */
    ANY,
    /** Any string. */
    STRING,
    /** Any number. */
    NUMBER,
    /** Any whole number. */
    INT,
    /** True or false. */
    BOOL,
    /** Any list. */
    LIST,
    /** Any object, which is a map in a {@link Tuple}. */
    OBJECT
}
