package io.klaimflow.lang.syntax;

import io.klaimflow.lang.value.Failure;
import io.klaimflow.lang.value.Limits;
import io.klaimflow.lang.value.Value;
import io.klaimflow.lang.value.Values;
import java.math.BigDecimal;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Cuts a text into tokens, one at a time. */
final class Lexer {
    private static final Pattern NUMBER = Pattern.compile("\\d++(?:\\.\\d++)?+(?:[eE][+-]?\\d++)?+");
    private static final Pattern ALLOW = Pattern.compile("//[ \\t]*+allow\\b");
    private static final Pattern ESCAPE = Pattern.compile("\\\\(?:[\"\\\\/bfnrt]|u\\p{XDigit}{4})");
    private static final List<String> SYMBOLS = List.of(
            "==", "!=", "<=", ">=", "(", ")", ",", ".", "@", "!", "{", "}", "[", "]", ":", "|", "=", "<", ">", "+", "-",
            "*", "/", "%");
    private static final Map<String, Long> UNIT_MILLIS =
            Map.of("ms", 1L, "s", 1_000L, "m", 60_000L, "h", 3_600_000L, "d", 86_400_000L);

    private final String text;
    private final List<Integer> allows = new ArrayList<>();
    private int at;
    private int end;
    private long numberBytes;

    Lexer(String text, int start, int end) {
        this.text = text;
        moveTo(start, end);
    }

    /** Goes on in another file of the text. The limit on numbers is for all of them together. */
    void moveTo(int start, int newEnd) {
        at = start;
        end = newEnd;
    }

    /** Skips to the next token that begins with this prefix, and gives its offset, or -1. Strings and comments hide it. */
    int find(String prefix) {
        for (skipBlanks(); at < end; skipBlanks()) {
            if (text.startsWith(prefix, at)) {
                return at;
            }
            next();
        }
        return -1;
    }

    /** The offsets of the {@code // allow} comments so far. */
    List<Integer> allows() {
        return allows;
    }

    Token next() {
        int previousEnd = at;
        skipBlanks();
        if (at == end) {
            // What is missing at the end is missing right after the last token, not below the closing comments.
            return new Token(Token.Kind.END, "", Value.NULL, new Span(previousEnd, previousEnd));
        }
        int start = at;
        int first = text.codePointAt(at);
        try {
            if (first >= '0' && first <= '9') {
                return number();
            } else if (first == '"') {
                return string();
            } else if (first == '_' || Character.isLetter(first)) {
                skipWord();
                return token(Token.Kind.WORD, start, Value.NULL);
            }
            return symbol();
        } catch (Failure refused) {
            throw new SyntaxError(new Span(start, at), refused.reason(), "no tuple could hold this value");
        }
    }

    private void skipBlanks() {
        while (at < end) {
            if (Character.isWhitespace(text.charAt(at))) {
                at++;
            } else if (text.startsWith("//", at)) {
                skipLineComment();
            } else if (text.startsWith("/*", at)) {
                skipBlockComment();
            } else {
                return;
            }
        }
    }

    private void skipLineComment() {
        if (matcherHere(ALLOW).lookingAt()) {
            allows.add(at);
        }
        int start = at;
        while (at < end && !SourceText.isLineEnd(text.charAt(at))) {
            at++;
        }
        checkComment(start);
    }

    private void skipBlockComment() {
        int start = at;
        int close = text.indexOf("*/", at + 2);
        if (close < 0 || close >= end) {
            throw new SyntaxError(new Span(at, at + 2), "this comment is never closed", "end it with `*/`");
        }
        at = close + 2;
        checkComment(start);
    }

    /** Programs are stored with their comments. */
    private void checkComment(int start) {
        try {
            Values.storable(text.substring(start, at));
        } catch (Failure refused) {
            throw new SyntaxError(
                    new Span(start, at), "this comment holds NUL or half a surrogate pair", "remove that character");
        }
    }

    private void skipWord() {
        while (at < end && continuesWord(text.codePointAt(at))) {
            at = text.offsetByCodePoints(at, 1);
        }
    }

    private static boolean continuesWord(int point) {
        int type = Character.getType(point);
        return point == '_'
                || Character.isLetterOrDigit(point)
                || type == Character.NON_SPACING_MARK
                || type == Character.COMBINING_SPACING_MARK;
    }

    private Token number() {
        int start = at;
        Matcher digits = matcherHere(NUMBER);
        at = digits.lookingAt() ? digits.end() : at;
        int unitStart = at;
        skipWord();
        Value.Num number = Value.Num.parse(text.substring(start, unitStart));
        countWrittenOut(number, start);
        if (at == unitStart) {
            return token(Token.Kind.NUMBER, start, number);
        }
        Long millis = UNIT_MILLIS.get(text.substring(unitStart, at));
        if (millis == null) {
            throw new SyntaxError(
                    new Span(start, at),
                    Report.quote(text.substring(start, at)) + " is neither a number nor a duration",
                    "the units are ms, s, m, h and d, as in `250ms` or `1h + 30m`; a name cannot begin with a digit");
        }
        return token(Token.Kind.DURATION, start, new Value.Num(number.value().multiply(BigDecimal.valueOf(millis))));
    }

    /** Six characters can spell 10,000 digits, so the size of a text does not bound the size of its numbers. */
    private void countWrittenOut(Value.Num number, int start) {
        numberBytes += number.weight();
        if (numberBytes > Limits.MAX_VALUE_BYTES) {
            throw new SyntaxError(
                    new Span(start, at),
                    "the numbers up to here, written out, are larger than the limit of 8 MiB",
                    "bind a long number once with `let`, and use its name");
        }
    }

    private Token string() {
        int start = at++;
        StringBuilder content = new StringBuilder();
        while (!text.startsWith("\"", at)) {
            if (at == end || SourceText.isLineEnd(text.charAt(at))) {
                throw new SyntaxError(
                        new Span(start, at),
                        "this string is not closed on its line",
                        "end it with `\"`, and write a line break as `\\n`");
            }
            content.append(text.charAt(at) == '\\' ? escape() : text.charAt(at++));
        }
        at++;
        return token(Token.Kind.STRING, start, new Value.Str(Values.storable(content.toString())));
    }

    private char escape() {
        Matcher escape = matcherHere(ESCAPE);
        if (!escape.lookingAt()) {
            throw new SyntaxError(
                    new Span(at, at + 1),
                    "this backslash begins no escape",
                    "write a backslash as `\\\\`; the other escapes are \\\" \\/ \\b \\f \\n \\r \\t and \\uXXXX");
        }
        char letter = text.charAt(at + 1);
        int digits = at + 2;
        at = escape.end();
        return switch (letter) {
            case 'b' -> '\b';
            case 'f' -> '\f';
            case 'n' -> '\n';
            case 'r' -> '\r';
            case 't' -> '\t';
            case 'u' -> (char) Integer.parseInt(text, digits, at, 16);
            default -> letter;
        };
    }

    private Token symbol() {
        for (String symbol : SYMBOLS) {
            if (text.startsWith(symbol, at)) {
                at += symbol.length();
                return new Token(Token.Kind.SYMBOL, symbol, Value.NULL, new Span(at - symbol.length(), at));
            }
        }
        int point = text.codePointAt(at);
        String character = Character.toString(point);
        throw new SyntaxError(
                new Span(at, at + character.length()),
                String.format(Locale.ROOT, "unexpected character %s (U+%04X)", Report.quote(character), point),
                switch (point) {
                    case '\'', '‘', '’', '“', '”' -> "strings stand in straight double quotes: \"text\"";
                    case ';' -> "actions are joined with `.`";
                    case '&' -> "write `and`";
                    case '#' -> "a comment begins with `//`";
                    case '?' -> "a field that binds is written `!name`";
                    default -> "it can only stand in a string or a comment";
                });
    }

    private Matcher matcherHere(Pattern pattern) {
        return pattern.matcher(text).region(at, end);
    }

    private Token token(Token.Kind kind, int start, Value value) {
        return new Token(kind, text.substring(start, at), value, new Span(start, at));
    }
}
