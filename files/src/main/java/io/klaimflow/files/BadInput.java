package io.klaimflow.files;

/** What is wrong with a file. Readers do not know the file's name, so the caller adds it. */
public final class BadInput extends RuntimeException {
    private static final long serialVersionUID = 1L;

    private final long line;

    /** A fault of the file as a whole. */
    public BadInput(String reason) {
        this(0, reason);
    }

    public BadInput(long line, String reason) {
        super(reason, null, false, false);
        this.line = line;
    }

    public String describe(String file) {
        return file + (line == 0 ? "" : ", line " + line) + ": " + getMessage();
    }
}
