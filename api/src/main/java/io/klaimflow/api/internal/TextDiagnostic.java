package io.klaimflow.api.internal;

import io.klaimflow.api.Diagnostic;
import java.util.List;
import java.util.Optional;

/** A diagnostic, with the text that it points into. */
record TextDiagnostic(io.klaimflow.lang.Diagnostic found, String text) implements Diagnostic {
    static List<Diagnostic> all(List<io.klaimflow.lang.Diagnostic> found, String text) {
        return found.stream()
                .<Diagnostic>map(one -> new TextDiagnostic(one, text))
                .toList();
    }

    @Override
    public Optional<String> importedFile() {
        return Optional.ofNullable(found.file());
    }

    @Override
    public int line() {
        return found.line();
    }

    @Override
    public int column() {
        return found.column();
    }

    @Override
    public String message() {
        return found.message();
    }

    @Override
    public String hint() {
        return found.hint();
    }

    @Override
    public String render(String fileName) {
        return found.render(fileName, text);
    }

    @Override
    public String toString() {
        return importedFile().map(file -> file + ":").orElse("") + line() + ":" + column() + ": " + message();
    }
}
