package io.klaimflow.lang.syntax;

import io.klaimflow.lang.value.Value;
import java.util.Set;

/**
 * A word, a literal or a symbol.
 *
 * @param text as written
 * @param value what a literal stands for
 */
record Token(Kind kind, String text, Value value, Span span) {
    static final Set<String> RESERVED = Set.of(
            "newloc", "proc", "Nil", "nil", "if", "then", "else", "out", "in", "read", "inp", "readp", "inall",
            "readall", "let", "each", "eval", "sleep", "atomic", "for", "try", "catch", "within", "self", "and", "or",
            "not", "true", "false", "null", "_");

    enum Kind {
        WORD,
        NUMBER,
        DURATION,
        STRING,
        SYMBOL,
        END
    }

    /** Whether this is that word or symbol. A string never is, as its text has the quotes. */
    boolean is(String spelling) {
        return text.equals(spelling);
    }

    boolean isName() {
        return kind == Kind.WORD && !RESERVED.contains(text);
    }

    Name asName() {
        return new Name(text, span);
    }

    String describe() {
        return kind == Kind.END ? "the end of the text" : Report.quote(text);
    }
}
