package io.klaimflow.lang.syntax;

/** A process in braces, and the offsets of those. */
public record Body(Sequence process, int openingBrace, int closingBrace) {}
