package io.klaimflow.cli;

import io.klaimflow.lang.value.Values;

/** Shows on a terminal how far a pass over a large file has come. */
final class ProgressBar {
    static final long UNKNOWN = -1;

    private static final int MEBIBYTE = 1 << 20;
    private static final int WIDTH = 24;
    /** A line that wraps cannot be redrawn. */
    private static final int NAME_CHARS = 16;

    private final Terminal terminal;
    private String activity = "";
    private boolean shown;

    ProgressBar(Terminal terminal) {
        this.terminal = terminal;
    }

    /** Once a mebibyte, so that small files and typed input show nothing. */
    static boolean isDue(long bytesBefore, long bytes) {
        return bytesBefore / MEBIBYTE != bytes / MEBIBYTE;
    }

    void begin(String activity) {
        this.activity = activity;
    }

    void draw(String file, long bytes, long total) {
        if (!terminal.live()) {
            return;
        }
        String amount = Words.number(bytes / MEBIBYTE) + " MiB";
        if (total >= bytes) {
            int done = (int) (WIDTH * bytes / total);
            amount = "[" + "#".repeat(done) + "-".repeat(WIDTH - done) + "] " + 100 * bytes / total + "%";
        }
        terminal.progress(
                activity + " " + Values.clip(file.substring(file.lastIndexOf('/') + 1), NAME_CHARS) + " " + amount);
        shown = true;
    }

    void erase() {
        if (shown) {
            terminal.progress("");
        }
        shown = false;
    }
}
