package io.klaimflow.lang.syntax;

import io.klaimflow.lang.code.Locality;
import java.util.List;
import java.util.Set;

/**
 * A parsed program.
 *
 * @param processes the operands of the outermost {@code |}
 * @param allowedLines the lines that end in {@code // allow}
 */
public record Tree(
        List<LocalityDeclaration> localities,
        List<ProcDeclaration> procs,
        List<FunDeclaration> funs,
        List<Sequence> processes,
        Set<Integer> allowedLines) {

    public record LocalityDeclaration(Name name, Locality.Kind kind) {}

    public record ProcDeclaration(Name name, List<Name> parameters, Sequence body) {}

    /** @param calls the names of the functions that the body applies, where they stand */
    public record FunDeclaration(Name name, List<Name> parameters, Expr body, List<Name> calls) {}
}
