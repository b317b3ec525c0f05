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

    /** Whether the field has the type that this rule asks for. */
    public boolean admits(Value field) {
        return switch (this) {
            case ACTUAL, ANY -> true;
            case STRING -> field instanceof Value.Str;
            case NUMBER -> field instanceof Value.Num;
            case INT -> field instanceof Value.Num number && number.isInt();
            case BOOL -> field instanceof Value.Bool;
            case LIST -> field instanceof Value.Seq;
            case OBJECT -> field instanceof Value.Obj;
        };
    }
}
