package io.klaimflow.lang.syntax;

/** An error or a warning, before it has been given a line and a column. */
public record UnplacedDiagnostic(Span span, String message, String hint) {}
