package io.klaimflow.lang;

/** A text that had to be valid was not. */
public final class Rejected extends RuntimeException {
    private static final long serialVersionUID = 1L;

    private final transient Diagnostic diagnostic;

    Rejected(Diagnostic diagnostic) {
        super(diagnostic.line() + ":" + diagnostic.column() + ": " + diagnostic.message());
        this.diagnostic = diagnostic;
    }

    public Diagnostic diagnostic() {
        return diagnostic;
    }
}
