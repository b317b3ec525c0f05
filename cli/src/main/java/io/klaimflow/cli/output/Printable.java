package io.klaimflow.cli.output;

import io.klaimflow.lang.value.Terminals;
import java.util.HexFormat;

/**
 * Escapes the control characters with which data could move the cursor or recolour a terminal. It uses JSON's escapes,
 * so it can also be applied to JSON text without changing what that means.
 */
public final class Printable {
    private Printable() {}

    public static String line(String text) {
        return escape(text, "");
    }

    /** Keeps line feeds and tabs. */
    public static String lines(String text) {
        return escape(text, "\n\t");
    }

    private static String escape(String text, String kept) {
        StringBuilder escaped = null;
        int copied = 0;
        for (int i = 0; i < text.length(); i++) {
            char c = text.charAt(i);
            if (!Character.isSurrogate(c) && Terminals.isHarmful(c) && kept.indexOf(c) < 0) {
                escaped = escaped == null ? new StringBuilder() : escaped;
                escaped.append(text, copied, i)
                        .append("\\u")
                        .append(HexFormat.of().toHexDigits(c));
                copied = i + 1;
            }
        }
        return escaped == null
                ? text
                : escaped.append(text, copied, text.length()).toString();
    }
}
