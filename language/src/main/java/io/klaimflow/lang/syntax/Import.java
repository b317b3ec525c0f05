package io.klaimflow.lang.syntax;

import io.klaimflow.lang.value.Value;
import java.util.ArrayList;
import java.util.List;

/**
 * An {@code import("path").}
 *
 * @param span of the path
 */
public record Import(String path, Span span) {
    static final String FORM = "import(\"file.klaim\").";

    /** No dot can follow a call, so this is never one of a {@code proc} named {@code import}. */
    static boolean isNext(Tokens tokens) {
        return tokens.at("import")
                && tokens.peek(1).is("(")
                && tokens.peek(2).kind() == Token.Kind.STRING
                && tokens.peek(3).is(")")
                && tokens.peek(4).is(".");
    }

    /** Those of one file. They are needed before it can be parsed, since an imported {@code proc} may hide an action. */
    public static List<Import> in(String written) {
        String text = new SourceText(written).text();
        Tokens tokens = new Tokens(new Lexer(text, 0, text.length()));
        List<Import> imports = new ArrayList<>();
        try {
            // Elsewhere these tokens can be a call of a fun, and a field of its value.
            boolean mayDeclare = true;
            while (!tokens.at(Token.Kind.END)) {
                if (mayDeclare && isNext(tokens)) {
                    imports.add(new Import(
                            ((Value.Str) tokens.peek(2).value()).value(),
                            tokens.peek(2).span()));
                }
                Token token = tokens.take();
                mayDeclare = token.is(".") || token.is("}");
            }
        } catch (SyntaxError later) {
            // The parser reports it, unless it finds another before.
        }
        return imports;
    }
}
