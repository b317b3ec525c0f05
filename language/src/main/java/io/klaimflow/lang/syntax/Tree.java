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
        List<Sequence> processes,
        Set<Integer> allowedLines) {

    public record LocalityDeclaration(Name name, Locality.Kind kind) {}

    public record ProcDeclaration(Name name, List<Name> parameters, Sequence body) {}
}
