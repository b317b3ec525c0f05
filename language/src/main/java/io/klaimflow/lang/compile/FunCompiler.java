package io.klaimflow.lang.compile;

import io.klaimflow.lang.code.Fun;
import io.klaimflow.lang.code.Term;
import io.klaimflow.lang.syntax.Name;
import io.klaimflow.lang.syntax.Report;
import io.klaimflow.lang.syntax.Tree;
import io.klaimflow.lang.value.Limits;
import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** Compiles a program's funs, each after those that it calls. */
final class FunCompiler {
    /** Of terms. One level of a text's nesting makes up to ten, so no expression without a call reaches this. */
    private static final int MAX_TERM_DEPTH = 10 * Limits.MAX_DEPTH;

    private final Compiler program;
    private final Map<String, Fun> compiled = new HashMap<>();
    private final Set<String> callers = new LinkedHashSet<>();

    FunCompiler(Compiler program) {
        this.program = program;
    }

    void compileAll() {
        program.declarations.funs().values().forEach(this::compile);
    }

    /** Null if a call of it has been reported. */
    @Nullable
    Fun compiled(String name) {
        return compiled.get(name);
    }

    private void compile(Tree.FunDeclaration fun) {
        String name = fun.name().text();
        if (compiled.containsKey(name)) {
            return;
        }
        callers.add(name);
        fun.calls().forEach(this::compileCallee);
        callers.remove(name);
        Term body = new ExpressionCompiler(program, new SlotTable()).funBody(fun);
        int depth = depth(body);
        if (depth > MAX_TERM_DEPTH) {
            refuseDepth(fun.name());
        }
        boolean varies = body.flatten().anyMatch(Term::varies);
        compiled.put(name, new Fun(name, body, Evaluators.of(body), varies, depth > MAX_TERM_DEPTH ? 0 : depth));
    }

    private void compileCallee(Name call) {
        Tree.FunDeclaration callee = program.declarations.funs().get(call.text());
        if (callers.contains(call.text())) {
            String circle = callers.stream()
                    .dropWhile(caller -> !caller.equals(call.text()))
                    .collect(Collectors.joining(" -> "));
            program.report.error(
                    call.span(),
                    "a fun cannot recurse: " + Report.quote(circle + " -> " + call.text()),
                    "go over a list with `[value for(name = list)]`, or loop with a `proc`");
        } else if (callee != null && callers.size() >= Limits.MAX_DEPTH) {
            refuseDepth(call);
        } else if (callee != null) {
            compile(callee);
        }
    }

    private void refuseDepth(Name at) {
        program.report.error(
                at.span(),
                "with the funs that it calls, this is nested deeper than the limit of " + Limits.MAX_DEPTH,
                "compute the inner values first, with `let`");
    }

    private static int depth(Term term) {
        int deepest = term instanceof Term.Call call ? call.fun().depth() + 9 : 0;
        for (Term operand : term.operands()) {
            deepest = Math.max(deepest, depth(operand));
        }
        return deepest + 1;
    }
}
