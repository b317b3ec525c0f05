package io.klaimflow.lang.syntax;

/** Text that cannot be parsed. {@link Parser#errors} finds the further places. */
public final class SyntaxError extends RuntimeException {
    private static final long serialVersionUID = 1L;

    private final transient UnplacedDiagnostic finding;

    SyntaxError(Span span, String message, String hint) {
        super(message, null, false, false);
        this.finding = new UnplacedDiagnostic(span, message, hint);
    }

    public UnplacedDiagnostic finding() {
        return finding;
    }
}
