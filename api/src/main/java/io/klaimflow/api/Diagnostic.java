package io.klaimflow.api;

/** An error or a warning about a place in a program's text. */
public interface Diagnostic {
    /** Counted from 1. */
    int line();

    /** Counted from 1, in code points. */
    int column();

    /** What is wrong. */
    String message();

    /** What to do about it. */
    String hint();

    /** As {@code klaim check} prints it for a file of that name: the place and message, the source line, a caret and the hint. */
    String render(String fileName);
}
