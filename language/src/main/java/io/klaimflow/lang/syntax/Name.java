package io.klaimflow.lang.syntax;

/** A name where it is written. {@code self} is one too. */
public record Name(String text, Span span) {
    public static final String SELF = "self";

    public String quoted() {
        return Report.quote(text);
    }
}
