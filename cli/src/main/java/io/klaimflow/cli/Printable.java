package io.klaimflow.cli;

import io.klaimflow.lang.value.Terminals;
import java.util.HexFormat;

/**
 * Keeps data from steering a terminal. The escapes are JSON's, so JSON stays valid and means the same: such characters can
 * only be inside its strings.
 */
final class Printable {
    private Printable() {}

    static String line(String text) {
        return escape(text, "");
    }

    /** Keeps line feeds and tabs. */
    static String lines(String text) {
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
