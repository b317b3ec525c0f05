package io.klaimflow.cli.output;

import io.klaimflow.lang.value.Values;

/** Shows on a terminal how far a pass over a large file has come. */
public final class ProgressBar {
    public static final long UNKNOWN = -1;

    private static final int MEBIBYTE = 1 << 20;
    private static final int WIDTH = 24;
    /** File names are cut to this length, because a line that wraps cannot be redrawn. */
    private static final int NAME_CHARS = 16;

    private final Terminal terminal;
    private String activity = "";

    public ProgressBar(Terminal terminal) {
        this.terminal = terminal;
    }

    public void begin(String activity) {
        this.activity = activity;
    }

    /** Redraws once a mebibyte, so that small files and typed input show nothing. */
    public void advance(String file, long bytesBefore, long bytes, long total) {
        if (bytesBefore / MEBIBYTE == bytes / MEBIBYTE) {
            return;
        }

        String amount = Humanize.number(bytes / MEBIBYTE) + " MiB";
        if (total >= bytes) {
            int done = (int) (WIDTH * bytes / total);
            amount = "[" + "#".repeat(done) + "-".repeat(WIDTH - done) + "] " + 100 * bytes / total + "%";
        }
        terminal.progress(
                activity + " " + Values.clip(file.substring(file.lastIndexOf('/') + 1), NAME_CHARS) + " " + amount);
    }
}
