package io.klaimflow.lang;

import io.klaimflow.lang.syntax.SourceText;
import io.klaimflow.lang.syntax.Span;
import io.klaimflow.lang.value.Terminals;
import io.klaimflow.lang.value.Values;
import java.util.Locale;
import org.jspecify.annotations.Nullable;

/**
 * An error or a warning about a place in a text.
 *
 * @param offset in chars, in the text without its byte-order mark
 * @param file an imported file, by its path from the program's folder; null for the program's own
 * @param line from 1, within the file
 * @param column in code points, from 1
 * @param length in chars; 0 where something is missing at the end
 * @param hint what to do about it
 */
public record Diagnostic(
        Severity severity,
        int offset,
        @Nullable String file,
        int line,
        int column,
        int length,
        String message,
        String hint) {
    /** How much of a long line is shown before the place, and from the place on. */
    private static final int CONTEXT_CHARS = 100;

    public enum Severity {
        ERROR,
        WARNING
    }

    /**
     * Four lines for a terminal, the last without a line end: the place and message, the source, a caret, the hint.
     *
     * @param fileName of the program's own file
     */
    public String render(String fileName, String text) {
        SourceText source = new SourceText(text);
        Span whole = source.lineAround(offset);
        String before = shown(tail(source.text().substring(whole.start(), offset)));
        String rest = Values.clip(source.text().substring(offset, whole.end()), CONTEXT_CHARS);
        int marked = Terminals.width(shown(rest.substring(0, Math.min(length, rest.length()))));
        String gutter = " ".repeat(Integer.toString(line).length());
        return String.join(
                "\n",
                Terminals.harmless(path(fileName, file) + ":" + line + ":" + column + ": "
                        + severity.name().toLowerCase(Locale.ROOT) + ": " + message),
                " " + line + " | " + before + shown(rest),
                " " + gutter + " | " + " ".repeat(Terminals.width(before)) + "^".repeat(Math.max(1, marked)),
                " " + gutter + " = hint: " + hint);
    }

    /** The path of one of a program's files, from where the path of its own file begins. */
    public static String path(String own, @Nullable String imported) {
        return imported == null ? own : SourceLoader.sibling(own, imported);
    }

    private static String tail(String text) {
        int start = text.length() - CONTEXT_CHARS;
        if (start <= 0) {
            return text;
        }
        return "..." + text.substring(Character.isLowSurrogate(text.charAt(start)) ? start + 1 : start);
    }

    private static String shown(String code) {
        return Terminals.harmless(code.replace("\t", "    "));
    }
}
