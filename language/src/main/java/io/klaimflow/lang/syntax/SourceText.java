package io.klaimflow.lang.syntax;

import io.klaimflow.lang.value.Terminals;
import io.klaimflow.lang.value.Values;
import java.util.Arrays;
import java.util.stream.IntStream;

/** A text and its lines, which may end in LF, CR LF or CR. */
public final class SourceText {
    private static final String BYTE_ORDER_MARK = "\uFEFF";

    private final String text;
    private final int[] lineStarts;

    /** Drops a byte-order mark, so that offsets do not depend on one. */
    public SourceText(String written) {
        String text = written.startsWith(BYTE_ORDER_MARK) ? written.substring(1) : written;
        this.text = text;
        this.lineStarts = IntStream.rangeClosed(0, text.length())
                .filter(at -> at == 0 || (isLineEnd(text.charAt(at - 1)) && !text.startsWith("\r\n", at - 1)))
                .toArray();
    }

    public String text() {
        return text;
    }

    /** Counts from 1. */
    public int line(int offset) {
        int found = Arrays.binarySearch(lineStarts, offset);
        return found >= 0 ? found + 1 : -found - 1;
    }

    /** Counts code points, from 1. */
    public int column(int offset) {
        return text.codePointCount(lineStarts[line(offset) - 1], offset) + 1;
    }

    /** The line that holds the offset, without its line end. */
    public Span lineAround(int offset) {
        int end = offset;
        while (end < text.length() && !isLineEnd(text.charAt(end))) {
            end++;
        }
        return new Span(lineStarts[line(offset) - 1], end);
    }

    /** Whole tokens on one line: comments are left out, and each gap becomes one space. */
    public String oneLine(Span span) {
        return oneLine(span, Integer.MAX_VALUE);
    }

    /** The same, cut off after about {@code chars} characters. */
    public String oneLine(Span span, int chars) {
        StringBuilder line = new StringBuilder();
        Lexer lexer = new Lexer(text, span.start());
        int end = span.start();
        while (end < span.end() && line.length() <= chars) {
            Token token = lexer.next();
            line.append(token.span().start() > end ? " " : "").append(token.text());
            end = token.span().end();
        }
        return Terminals.harmless(Values.clip(line.toString(), chars));
    }

    static boolean isLineEnd(char c) {
        return c == '\n' || c == '\r';
    }
}
