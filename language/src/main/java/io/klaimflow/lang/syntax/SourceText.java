package io.klaimflow.lang.syntax;

import io.klaimflow.lang.code.SourceLine;
import io.klaimflow.lang.code.SourcePart;
import io.klaimflow.lang.value.Json;
import io.klaimflow.lang.value.Terminals;
import io.klaimflow.lang.value.Value;
import io.klaimflow.lang.value.Values;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.stream.IntStream;

/**
 * A text, its files and their lines, which may end in LF, CR LF or CR. The program's own file comes first, and each imported one
 * follows under a heading. No file can hold a heading, since {@code #} begins no token. Headings are part of the storage format.
 */
public final class SourceText {
    private static final String BYTE_ORDER_MARK = "\uFEFF";

    private static final String HEADING = "#--- imported ";

    private final String text;
    private final List<SourcePart> parts;
    private final int[] lineStarts;

    /** Drops a byte-order mark, so that offsets do not depend on one. */
    public SourceText(String written) {
        this(
                withoutMark(written),
                List.of(new SourcePart(null, 0, withoutMark(written).length())));
    }

    private SourceText(String text, List<SourcePart> parts) {
        this.text = text;
        this.parts = List.copyOf(parts);
        this.lineStarts = IntStream.rangeClosed(0, text.length())
                .filter(at -> at == 0 || (isLineEnd(text.charAt(at - 1)) && !text.startsWith("\r\n", at - 1)))
                .toArray();
    }

    /** An imported file, under its path from the program's folder. */
    public record Imported(String file, String written) {}

    public static SourceText of(String written, List<Imported> imports) {
        StringBuilder text = new StringBuilder(withoutMark(written));
        List<SourcePart> parts = new ArrayList<>(List.of(new SourcePart(null, 0, text.length())));
        for (Imported imported : imports) {
            int start = text.append(heading(imported.file())).length();
            parts.add(new SourcePart(
                    imported.file(),
                    start,
                    text.append(withoutMark(imported.written())).length()));
        }
        return new SourceText(text.toString(), parts);
    }

    /** What stands between an imported file and the one before it. */
    public static String heading(String file) {
        return "\n" + HEADING + Json.write(new Value.Str(file)) + "\n";
    }

    /** Finds the files of a text that {@link #of} has put together. */
    public static SourceText stored(String written) {
        String text = withoutMark(written);
        List<SourcePart> parts = new ArrayList<>();
        Lexer lexer = new Lexer(text, 0, text.length());
        String file = null;
        int start = 0;
        try {
            for (int at = text.contains(HEADING) ? lexer.find(HEADING) : -1; at > start; at = lexer.find(HEADING)) {
                lexer.moveTo(at + HEADING.length(), text.length());
                if (!(lexer.next().value() instanceof Value.Str next)
                        || !text.startsWith(heading(next.value()), at - 1)) {
                    break;
                }
                parts.add(new SourcePart(file, start, at - 1));
                file = next.value();
                start = at - 1 + heading(file).length();
            }
        } catch (SyntaxError later) {
            // The parser reports it.
        }
        parts.add(new SourcePart(file, start, text.length()));
        return new SourceText(text, parts);
    }

    private static String withoutMark(String written) {
        int start = 0;
        while (written.startsWith(BYTE_ORDER_MARK, start)) {
            start++;
        }
        return written.substring(start);
    }

    public List<SourcePart> parts() {
        return parts;
    }

    public SourcePart partAt(int offset) {
        return SourcePart.at(parts, offset);
    }

    public String text() {
        return text;
    }

    /** Counts from 1, within the file. */
    public int line(int offset) {
        return lineIndex(offset) - lineIndex(partAt(offset).start()) + 1;
    }

    public SourceLine sourceLine(int offset) {
        return new SourceLine(partAt(offset).file(), line(offset));
    }

    /** The offset at which the line begins, which tells it from the same line of another file. */
    public int lineStart(int offset) {
        return lineStarts[lineIndex(offset)];
    }

    private int lineIndex(int offset) {
        int found = Arrays.binarySearch(lineStarts, offset);
        return found >= 0 ? found : -found - 2;
    }

    /** Counts code points, from 1. */
    public int column(int offset) {
        return text.codePointCount(lineStart(offset), offset) + 1;
    }

    /** The line that holds the offset, without its line end. */
    public Span lineAround(int offset) {
        int end = offset;
        while (end < text.length() && !isLineEnd(text.charAt(end))) {
            end++;
        }
        return new Span(lineStart(offset), end);
    }

    /** Whole tokens on one line: comments are left out, and each gap becomes one space. */
    public String oneLine(Span span) {
        return oneLine(span, Integer.MAX_VALUE);
    }

    /** The same, cut off after about {@code chars} characters. */
    public String oneLine(Span span, int chars) {
        StringBuilder line = new StringBuilder();
        Lexer lexer = new Lexer(text, span.start(), text.length());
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
