package io.klaimflow.lang.check;

import io.klaimflow.lang.code.Locality;
import io.klaimflow.lang.syntax.Ending;
import io.klaimflow.lang.syntax.Name;
import io.klaimflow.lang.syntax.Report;
import io.klaimflow.lang.syntax.SourceText;
import io.klaimflow.lang.syntax.Spelling;
import io.klaimflow.lang.syntax.Tree;
import io.klaimflow.lang.value.Limits;
import java.nio.charset.StandardCharsets;
import java.util.Collections;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** A program's localities, procs and funs, each checked against those before it. */
public final class Declarations {
    private final Map<String, Locality> localities = new LinkedHashMap<>();

    /** By name, and then by the number of parameters. */
    private final Map<String, Map<Integer, Tree.ProcDeclaration>> procs = new HashMap<>();

    private final Map<String, Tree.FunDeclaration> funs = new LinkedHashMap<>();
    private final SourceText source;
    private final Report report;

    /** No declarations, as for a template on its own. */
    public Declarations(SourceText source, Report report) {
        this.source = source;
        this.report = report;
    }

    public static Declarations of(Tree tree, SourceText source, Report report) {
        Declarations declarations = new Declarations(source, report);
        Map<String, Name> byFoldedName = new HashMap<>();
        tree.localities().forEach(locality -> declarations.declare(locality, byFoldedName));
        tree.procs().forEach(declarations::declare);
        tree.funs().forEach(declarations::declare);
        return declarations;
    }

    /** In the order of their declarations. */
    public Map<String, Locality> localities() {
        return Collections.unmodifiableMap(localities);
    }

    /** In the order of their declarations. */
    public Map<String, Tree.FunDeclaration> funs() {
        return Collections.unmodifiableMap(funs);
    }

    /** The kind of a declared locality; null for a variable. */
    Locality.@Nullable Kind kindOf(Name place) {
        Locality locality = localities.get(place.text());
        return locality == null ? null : locality.kind();
    }

    private void declare(Tree.LocalityDeclaration declaration, Map<String, Name> byFoldedName) {
        Name name = declaration.name();
        localities.putIfAbsent(
                name.text(),
                new Locality(
                        name.text(),
                        declaration.kind(),
                        source.sourceLine(name.span().start())));
        if (name.text().getBytes(StandardCharsets.UTF_8).length > Limits.MAX_LOCALITY_NAME_BYTES) {
            report.error(
                    name.span(),
                    "this name is longer than the limit of " + Limits.MAX_LOCALITY_NAME_BYTES + " bytes for a locality",
                    "it becomes part of a table's name; choose a shorter one");
            return;
        }
        Name earlier =
                byFoldedName.putIfAbsent(name.text().toUpperCase(Locale.ROOT).toLowerCase(Locale.ROOT), name);
        if (earlier != null && earlier.text().equals(name.text())) {
            report.error(name.span(), "the locality " + name.quoted() + " is declared twice", firstOn(earlier));
        } else if (earlier != null) {
            report.error(
                    name.span(),
                    "the localities " + earlier.quoted() + " and " + name.quoted() + " differ only in case",
                    "a database would take them for one table; rename one of them");
        }
    }

    private void declare(Tree.ProcDeclaration proc) {
        Name name = proc.name();
        Tree.ProcDeclaration earlier = procs.computeIfAbsent(name.text(), unused -> new TreeMap<>())
                .putIfAbsent(proc.parameters().size(), proc);
        if (earlier != null) {
            report.error(name.span(), "the proc " + name.quoted() + " is declared twice", firstOn(earlier.name()));
        }
        checkBindable(proc.parameters());
    }

    private void declare(Tree.FunDeclaration fun) {
        Name name = fun.name();
        Tree.FunDeclaration earlier = funs.putIfAbsent(name.text(), fun);
        if (earlier != null) {
            report.error(name.span(), "the fun " + name.quoted() + " is declared twice", firstOn(earlier.name()));
        }
        checkBindable(fun.parameters());
    }

    /** Checks names that are bound together. */
    public void checkBindable(List<Name> names) {
        Set<String> seen = new HashSet<>();
        for (Name name : names) {
            if (localities.containsKey(name.text())) {
                report.error(
                        name.span(),
                        name.quoted() + " is a declared locality, so it cannot be bound",
                        "choose another name");
            } else if (!seen.add(name.text())) {
                report.error(
                        name.span(),
                        name.quoted() + " is bound twice here",
                        "choose another name; to ask for equal values, compare the two with `if`");
            }
        }
    }

    void checkCall(Ending.Call call) {
        Name name = call.proc();
        Map<Integer, Tree.ProcDeclaration> byArity = procs.get(name.text());
        if (byArity == null && funs.containsKey(name.text())) {
            report.error(
                    name.span(),
                    name.quoted() + " is a fun, which gives a value and does nothing",
                    "use it in an action, as in " + Report.quote("out(" + name.text() + "(...))@space"));
        } else if (byArity == null) {
            report.error(
                    name.span(),
                    "there is no proc " + name.quoted(),
                    () -> Spelling.hint(
                            name.text(), procs.keySet(), "declare it at the top: `proc Name(...) { ... }`"));
        } else if (!byArity.containsKey(call.arguments().size())) {
            List<Name> parameters = byArity.values().iterator().next().parameters();
            checkArguments(name, call.arguments().size(), parameters.size(), () -> parameters.stream()
                    .map(Name::text)
                    .toList());
        }
    }

    /** Reports a call, of a proc or a function, that has the wrong number of arguments. */
    public void checkArguments(Name callee, int given, int needed, Supplier<List<String>> parameters) {
        if (given != needed) {
            report.error(
                    callee.span(),
                    callee.quoted() + " takes " + needed + (needed == 1 ? " argument" : " arguments") + ", not "
                            + given,
                    () -> "the form is "
                            + Report.quote(callee.text() + "(" + String.join(", ", parameters.get()) + ")"));
        }
    }

    private String firstOn(Name earlier) {
        return "the first is on " + source.sourceLine(earlier.span().start()) + "; remove or rename one of them";
    }
}
