package io.klaimflow.api;

import java.util.List;
import java.util.stream.Collectors;

/** A program's text has errors. The message shows each with its source line. */
public final class CompileException extends RefusalException {
    private static final long serialVersionUID = 1L;

    private final transient List<Diagnostic> errors;

    public CompileException(String program, List<Diagnostic> errors) {
        super(errors.stream().map(error -> error.render(program)).collect(Collectors.joining("\n")), null);
        this.errors = List.copyOf(errors);
    }

    /** In the order of the text. A syntax error comes alone. */
    public List<Diagnostic> errors() {
        return errors;
    }
}
