package io.klaimflow.lang.value;

/** What a template asks of one field. The codes are stored, in the names of indexes and of queues of waiters. */
public enum FieldRule {
    /** The field equals a given value. */
    ACTUAL('='),
    ANY('_'),
    STRING('s'),
    NUMBER('n'),
    INT('i'),
    BOOL('b'),
    LIST('l'),
    OBJECT('o');

    private final char code;

    FieldRule(char code) {
        this.code = code;
    }

    public char code() {
        return code;
    }
}
