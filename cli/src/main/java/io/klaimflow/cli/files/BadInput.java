package io.klaimflow.cli.files;

/** What is wrong with a file. Whoever knows the file's name reports it. */
public final class BadInput extends RuntimeException {
    private static final long serialVersionUID = 1L;

    private final long line;

    /** A fault of the file as a whole. */
    BadInput(String reason) {
        this(0, reason);
    }

    BadInput(long line, String reason) {
        super(reason, null, false, false);
        this.line = line;
    }

    public String describe(String file) {
        return file + (line == 0 ? "" : ", line " + line) + ": " + getMessage();
    }
}
