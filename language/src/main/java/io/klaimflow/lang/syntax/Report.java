package io.klaimflow.lang.syntax;

import io.klaimflow.lang.value.Terminals;
import io.klaimflow.lang.value.Values;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.function.Supplier;

/** What the phases after parsing have found. */
public final class Report {
    /** Of errors, and of warnings. Nobody reads more, and a hint can be costly to find. */
    private static final int MAX_FINDINGS = 50;

    private static final int QUOTED_CHARS = 60;

    private final List<UnplacedDiagnostic> errors = new ArrayList<>();
    private final List<UnplacedDiagnostic> warnings = new ArrayList<>();

    /** A piece of a program as messages show it. */
    public static String quote(String code) {
        return "`" + Terminals.harmless(Values.clip(code, QUOTED_CHARS)) + "`";
    }

    public void error(Span span, String message, String hint) {
        error(span, message, () -> hint);
    }

    public void error(Span span, String message, Supplier<String> hint) {
        if (!isFull()) {
            errors.add(new UnplacedDiagnostic(span, message, hint.get()));
        }
    }

    /** Whether further errors are dropped. */
    boolean isFull() {
        return errors.size() >= MAX_FINDINGS;
    }

    public void warning(Span span, String message, String hint) {
        if (warnings.size() < MAX_FINDINGS) {
            warnings.add(new UnplacedDiagnostic(span, message, hint));
        }
    }

    public List<UnplacedDiagnostic> errors() {
        return Collections.unmodifiableList(errors);
    }

    public List<UnplacedDiagnostic> warnings() {
        return Collections.unmodifiableList(warnings);
    }
}
