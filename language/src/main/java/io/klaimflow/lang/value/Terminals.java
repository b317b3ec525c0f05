package io.klaimflow.lang.value;

/** Users' text on a terminal. */
public final class Terminals {
    private static final int REPLACEMENT = 0xFFFD;

    private Terminals() {}

    /** The text, with a replacement character for each one that could move the cursor or reorder the line. */
    public static String harmless(String text) {
        StringBuilder out = new StringBuilder();
        text.codePoints().forEach(point -> out.appendCodePoint(isHarmful(point) ? REPLACEMENT : point));
        return out.toString();
    }

    /** The cells that harmless text takes. */
    public static int width(String text) {
        return text.codePoints().map(Terminals::width).sum();
    }

    public static boolean isHarmful(int point) {
        return Character.isISOControl(point)
                || Character.getType(point) == Character.SURROGATE
                || within(point, 0x2028, 0x202E)
                || within(point, 0x2066, 0x2069);
    }

    private static int width(int point) {
        int type = Character.getType(point);
        if (type == Character.NON_SPACING_MARK || type == Character.ENCLOSING_MARK || type == Character.FORMAT) {
            return 0;
        }
        boolean wide = within(point, 0x1100, 0x115F) // Hangul Jamo
                || within(point, 0x2E80, 0xA4CF) // CJK and kana
                || within(point, 0xAC00, 0xD7A3) // Hangul syllables
                || within(point, 0xF900, 0xFAFF) // CJK compatibility
                || within(point, 0xFE30, 0xFE6F)
                || within(point, 0xFF00, 0xFF60) // full-width forms
                || within(point, 0xFFE0, 0xFFE6)
                || within(point, 0x1F300, 0x1FAFF) // emoji
                || within(point, 0x20000, 0x3FFFD);
        return wide ? 2 : 1;
    }

    private static boolean within(int point, int first, int last) {
        return point >= first && point <= last;
    }
}
