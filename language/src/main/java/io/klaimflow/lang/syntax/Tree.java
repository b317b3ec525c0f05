package io.klaimflow.lang.syntax;

import io.klaimflow.lang.code.Locality;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;

/**
 * A parsed program.
 *
 * @param processes the operands of the outermost {@code |}
 * @param allowedLines where the lines begin that end in {@code // allow}
 */
public record Tree(
        List<LocalityDeclaration> localities,
        List<ProcDeclaration> procs,
        List<FunDeclaration> funs,
        List<Sequence> processes,
        List<Test> tests,
        Set<Integer> allowedLines) {

    /**
     * All these files as one. A locality that an earlier file declares in the same way is left out. The file's own declarations come
     * last, so that it is they that are said to clash with imported ones.
     */
    public static Tree withImports(Tree importer, List<Tree> imported) {
        List<Tree> files = new ArrayList<>(imported);
        files.add(importer);
        Tree all = new Tree(
                new ArrayList<>(),
                new ArrayList<>(),
                new ArrayList<>(),
                new ArrayList<>(),
                new ArrayList<>(),
                new HashSet<>());
        Map<String, Locality.Kind> earlier = new HashMap<>();
        for (Tree file : files) {
            Set<String> own = new HashSet<>();
            for (LocalityDeclaration locality : file.localities) {
                String name = locality.name().text();
                if (!own.add(name) || !locality.kind().equals(earlier.get(name))) {
                    all.localities.add(locality);
                    earlier.putIfAbsent(name, locality.kind());
                }
            }
            all.procs.addAll(file.procs);
            all.funs.addAll(file.funs);
            all.processes.addAll(file.processes);
            all.tests.addAll(file.tests);
            all.allowedLines.addAll(file.allowedLines);
        }
        return all;
    }

    /**
     * {@code test "name" { body }}.
     *
     * @param word the place of {@code test}
     * @param body an {@link Action.Block}
     */
    public record Test(Name name, Span word, Action body) {}

    public record LocalityDeclaration(Name name, Locality.Kind kind) {}

    public record ProcDeclaration(Name name, List<Name> parameters, Sequence body) {}

    /** @param calls the names of the functions that the body applies, where they stand */
    public record FunDeclaration(Name name, List<Name> parameters, Expr body, List<Name> calls) {}
}
