package io.klaimflow.lang.syntax;

import io.klaimflow.lang.value.Limits;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Supplier;

/** The parsers' place in the text, and how deep they are in it. */
final class Tokens {
    private final Lexer lexer;
    private final List<Token> ahead = new ArrayList<>();
    private int taken;
    private int previousEnd;
    private int depth;

    Tokens(Lexer lexer) {
        this.lexer = lexer;
    }

    Token peek() {
        return peek(0);
    }

    Token peek(int distance) {
        while (ahead.size() <= taken + distance) {
            ahead.add(lexer.next());
        }
        return ahead.get(taken + distance);
    }

    /** Whether the next word is followed by a pair of parentheses and then by a place, as no call or function is. */
    boolean atLocatedForm() {
        int open = 0;
        int distance = 1;
        do {
            Token token = peek(distance++);
            open = token.kind() == Token.Kind.END ? 0 : open + (token.is("(") ? 1 : token.is(")") ? -1 : 0);
        } while (open > 0);
        return peek(1).is("(") && peek(distance).is("@");
    }

    boolean at(String spelling) {
        return peek().is(spelling);
    }

    boolean at(Token.Kind kind) {
        return peek().kind() == kind;
    }

    Token take() {
        Token token = peek();
        previousEnd = token.span().end();
        if (2 * ++taken >= ahead.size()) {
            ahead.subList(0, taken).clear();
            taken = 0;
        }
        return token;
    }

    boolean accept(String spelling) {
        boolean there = at(spelling);
        if (there) {
            take();
        }
        return there;
    }

    /** Takes that word or symbol. The form is the whole construct, for the hint. */
    Token expect(String spelling, String form) {
        if (!at(spelling)) {
            throw expected("`" + spelling + "`", formHint(form));
        }
        return take();
    }

    Name name(String form) {
        if (!peek().isName()) {
            throw expected(
                    "a name",
                    at(Token.Kind.WORD) ? peek().describe() + " is reserved; choose another name" : formHint(form));
        }
        return take().asName();
    }

    /** One or more items with commas between them, and then the closing symbol. */
    <T> List<T> separated(Supplier<T> item, String close, String form) {
        return separatedAfter(item.get(), item, close, form);
    }

    /** The same, where the first item has been read. */
    <T> List<T> separatedAfter(T first, Supplier<T> item, String close, String form) {
        List<T> items = new ArrayList<>(List.of(first));
        while (accept(",")) {
            items.add(item.get());
        }
        if (!accept(close)) {
            throw expected("`,` or `" + close + "`", formHint(form));
        }
        return List.copyOf(items);
    }

    <T> List<T> separatedOrNone(Supplier<T> item, String close, String form) {
        return accept(close) ? List.of() : separated(item, close, form);
    }

    /** Parses a construct that can hold itself. The limit on these bounds the stack of every later phase too. */
    <T> T nested(Supplier<T> rule) {
        if (++depth > Limits.MAX_DEPTH) {
            throw new SyntaxError(
                    peek().span(),
                    "this is nested deeper than the limit of " + Limits.MAX_DEPTH,
                    "name the inner parts with `let`, or move them to a `proc`");
        }
        T result = rule.get();
        depth--;
        return result;
    }

    /** From the beginning of {@code first} to the end of the last token taken. */
    Span since(Span first) {
        return new Span(first.start(), previousEnd);
    }

    SyntaxError expected(String what, String hint) {
        return new SyntaxError(peek().span(), "expected " + what + ", found " + peek().describe(), hint);
    }

    String formHint(String form) {
        return "the form is `" + form + "`";
    }
}
