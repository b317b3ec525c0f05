package io.klaimflow.api;

import java.util.Optional;

/** An error or a warning about a place in a program's text. */
public interface Diagnostic {
    /** The path from the program's folder, if the place is not in the program's own file. */
    default Optional<String> importedFile() {
        return Optional.empty();
    }

    /** Counted from 1, within the file. */
    int line();

    /** Counted from 1, in code points. */
    int column();

    /** What is wrong. */
    String message();

    /** What to do about it. */
    String hint();

    /** As {@code klaim check} prints it for a program in a file of that name: the place and message, the source line, a caret and the hint. */
    String render(String fileName);
}
