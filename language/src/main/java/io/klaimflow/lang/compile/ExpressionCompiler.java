package io.klaimflow.lang.compile;

import io.klaimflow.lang.check.Declarations;
import io.klaimflow.lang.code.Expression;
import io.klaimflow.lang.code.Fun;
import io.klaimflow.lang.code.Place;
import io.klaimflow.lang.code.Template;
import io.klaimflow.lang.code.Term;
import io.klaimflow.lang.eval.Builtin;
import io.klaimflow.lang.eval.TimePatterns;
import io.klaimflow.lang.syntax.Action;
import io.klaimflow.lang.syntax.Expr;
import io.klaimflow.lang.syntax.Field;
import io.klaimflow.lang.syntax.Name;
import io.klaimflow.lang.syntax.Report;
import io.klaimflow.lang.syntax.Spelling;
import io.klaimflow.lang.syntax.Tree;
import io.klaimflow.lang.value.Shape;
import io.klaimflow.lang.value.Value;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.TreeSet;
import java.util.function.Function;
import java.util.function.Supplier;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** Resolves the names in expressions, templates and places against what is bound where they stand. */
final class ExpressionCompiler {
    /** Stands for what has been reported, so that compiling can go on and find more. It is never run. */
    private static final Term REFUSED = new Term.Constant(Value.NULL);

    private static final String JOIN_HINT =
            "bindings do not leave a block that holds `|`, `each` or a call; pass results as tuples, in a space from `newloc(x)`";

    private final Compiler program;
    private final Declarations declarations;
    private final SlotTable names;
    private final Report report;

    /** Those of the template that is being compiled. */
    private final List<Name> varyingCalls = new ArrayList<>();

    /** The names that the template being compiled binds; empty outside one. */
    private Set<String> ownFormals = Set.of();

    /** The parameters and the names of comprehensions around the place being compiled, the innermost last. */
    private final List<String> locals = new ArrayList<>();

    private boolean isInFun;

    ExpressionCompiler(Compiler program, SlotTable names) {
        this.program = program;
        this.declarations = program.declarations;
        this.names = names;
        this.report = program.report;
    }

    Term funBody(Tree.FunDeclaration fun) {
        isInFun = true;
        fun.parameters().forEach(parameter -> locals.add(parameter.text()));
        return resolve(fun.body());
    }

    List<Expression> compile(List<Expr> exprs) {
        return parts(exprs, this::compile);
    }

    Expression compile(Expr expr) {
        Term term = resolve(expr);
        return new Expression(term, Evaluators.of(term));
    }

    private List<Term> resolve(List<Expr> exprs) {
        List<Term> terms = new ArrayList<>(exprs.size());
        for (Expr expr : exprs) {
            terms.add(resolve(expr));
        }
        return List.copyOf(terms);
    }

    private Term resolve(Expr expr) {
        if (expr instanceof Expr.Literal literal) {
            return new Term.Constant(literal.value());
        } else if (expr instanceof Expr.Reference reference) {
            return reference(reference.name());
        } else if (expr instanceof Expr.ListOf list) {
            return new Term.ListOf(resolve(list.items()));
        } else if (expr instanceof Expr.ObjectOf object) {
            return new Term.ObjectOf(resolve(object.members().stream()
                    .flatMap(member -> Stream.of(member.key(), member.value()))
                    .toList()));
        } else if (expr instanceof Expr.Comprehension list) {
            return comprehension(list);
        } else if (expr instanceof Expr.Apply apply) {
            return apply(apply.function(), resolve(apply.arguments()));
        } else if (expr instanceof Expr.Not not) {
            return new Term.Not(List.of(resolve(not.operand())));
        } else if (expr instanceof Expr.Negate negate) {
            return new Term.Negate(List.of(resolve(negate.operand())));
        } else if (expr instanceof Expr.Chain chain) {
            return new Term.Chain(
                    parts(chain.links(), Expr.Link::operator),
                    resolve(prepend(chain.first(), parts(chain.links(), Expr.Link::operand))));
        } else if (expr instanceof Expr.Path path) {
            return new Term.Path(resolve(prepend(path.target(), path.selectors())), program.writtenFields(path));
        }
        Expr.Choice choice = (Expr.Choice) expr;
        return new Term.Choice(
                resolve(parts(choice.cases(), Expr.Case::test)),
                resolve(parts(choice.cases(), Expr.Case::value)),
                resolve(choice.otherwise()));
    }

    private Term comprehension(Expr.Comprehension expr) {
        Term list = resolve(expr.list());
        declarations.checkBindable(List.of(expr.name()));
        locals.add(expr.name().text());
        Term condition = expr.condition() == null ? new Term.Constant(Value.Bool.of(true)) : resolve(expr.condition());
        Term value = resolve(expr.value());
        locals.remove(locals.size() - 1);
        return new Term.Comprehension(list, condition, value);
    }

    private static List<Expr> prepend(Expr first, List<Expr> rest) {
        return Stream.concat(Stream.of(first), rest.stream()).toList();
    }

    private static <T, P> List<P> parts(List<T> wholes, Function<T, P> part) {
        return wholes.stream().map(part).toList();
    }

    /**
     * The formals get their slots but are not bound: the caller knows on which path they are.
     *
     * @param isFixed see {@link #fixedTemplate}
     */
    Template template(Action.Lookup lookup, boolean isFixed) {
        Template template = isFixed ? fixedTemplate(lookup.template()) : template(lookup.template());
        if (lookup.where() == null) {
            return template;
        }
        varyingCalls.clear();
        Expression test = afterMatch(lookup, lookup.where().value());
        if (lookup.verb().waits()) {
            varyingCalls.forEach(call -> report.error(
                    call.span(),
                    "an action that waits cannot use " + Report.quote(call.text() + "()") + " in its `where`",
                    "nothing would wake it when the value changes; bind the value first with `let`, or use `sleep`"));
        }
        return template.where(Conditions.of(test, template));
    }

    /** An expression that sees the names of a template, which the step's own scope lacks. */
    Expression afterMatch(Action.Lookup lookup, Expr expr) {
        List<Expression> compiled = new ArrayList<>(1);
        names.aside(() -> {
            Field.formals(lookup.template()).forEach(formal -> names.bind(formal.text()));
            compiled.add(compile(expr));
        });
        return compiled.get(0);
    }

    private Template template(List<Field> fields) {

        varyingCalls.clear();
        ownFormals = Field.formals(fields).stream().map(Name::text).collect(Collectors.toSet());
        List<Expression> actuals = new ArrayList<>();
        List<Template.Formal> formals = new ArrayList<>();
        for (int i = 0; i < fields.size(); i++) {
            if (fields.get(i) instanceof Field.Actual actual) {
                actuals.add(compile(actual.value()));
            } else if (fields.get(i) instanceof Field.Formal formal) {
                String name = formal.name().text();
                formals.add(new Template.Formal(name, i, names.slot(name)));
            }
        }
        ownFormals = Set.of();
        return new Template(new Shape(parts(fields, Field::rule)), List.copyOf(actuals), List.copyOf(formals), null);
    }

    /** A template that must mean the same whenever it is evaluated. */
    Template fixedTemplate(List<Field> fields) {
        Template template = template(fields);
        for (Name call : varyingCalls) {
            report.error(
                    call.span(),
                    "this template is evaluated only once, so it cannot use " + Report.quote(call.text() + "()"),
                    "bind the field with `!name`, and test it afterwards");
        }
        return template;
    }

    /** The place is made later, since only the whole process shows what a variable can hold. */
    Supplier<Place> place(Name name) {
        String text = name.text();
        if (declarations.localities().containsKey(text)) {
            return () -> new Place.Named(text);
        } else if (!names.isBound(text)) {
            refuseUnbound(
                    name,
                    "there is no locality ",
                    List.of(),
                    "declare it at the top: " + Report.quote("newloc(" + text + " : sql)."));
            return () -> new Place.Named(text);
        }
        warnIfLost(name);
        return () -> new Place.Variable(text, names.slot(text), names.isOnlyFresh(text));
    }

    private Term reference(Name name) {
        String text = name.text();
        if (locals.contains(text)) {
            return new Term.Local(locals.size() - 1 - locals.lastIndexOf(text));
        } else if (isInFun) {
            report.error(
                    name.span(),
                    "unknown name " + name.quoted(),
                    () -> Spelling.hint(text, locals, "a fun sees only its parameters; pass it as one"));
            return REFUSED;
        } else if (declarations.localities().containsKey(text)) {
            return new Term.Constant(new Value.Str(text));
        } else if (!names.isBound(text)) {
            refuseUnbound(
                    name,
                    "unknown name ",
                    List.of("true", "false", "null"),
                    "nothing binds it; a string needs quotes: " + Report.quote('"' + text + '"'));
            return REFUSED;
        }
        warnIfLost(name);
        return new Term.Variable(names.slot(text));
    }

    private void warnIfLost(Name name) {
        if (names.lostInJoin.remove(name.text())) {
            program.doubt(
                    name.span(),
                    name.quoted() + " has the value from before the block that binds it anew, because that block joins",
                    JOIN_HINT);
        }
    }

    private void refuseUnbound(Name name, String unknown, List<String> words, String otherwise) {
        if (name.text().equals(Name.SELF)) {
            report.error(
                    name.span(),
                    "`self` has no value outside an `eval`",
                    "name a locality, or start this with `eval(...)@space`");
        } else if (ownFormals.contains(name.text())) {
            report.error(
                    name.span(),
                    name.quoted() + " is bound only after this template has matched",
                    "to ask for equal fields, bind both and compare them with `if`");
        } else if (names.lostInJoin.contains(name.text())) {
            report.error(name.span(), name.quoted() + " is bound only inside a block that joins", JOIN_HINT);
        } else if (names.isKnown(name.text())) {
            report.error(
                    name.span(),
                    name.quoted() + " is not bound on every path that leads here",
                    "bind it in each branch, or give it a value first: "
                            + Report.quote("let(" + name.text() + " = null)."));
        } else {
            report.error(name.span(), unknown + name.quoted(), () -> {
                List<String> known = new ArrayList<>(names.visible());
                known.addAll(declarations.localities().keySet());
                known.addAll(locals);
                known.addAll(words);
                return Spelling.hint(name.text(), known, otherwise);
            });
        }
    }

    private Term apply(Name name, List<Term> arguments) {
        Tree.FunDeclaration declared = declarations.funs().get(name.text());
        Term term = declared == null ? builtin(name, arguments) : call(name, declared, arguments);
        if (term.varies()) {
            varyingCalls.add(name);
        }
        return term;
    }

    private Term call(Name name, Tree.FunDeclaration declared, List<Term> arguments) {
        declarations.checkArguments(
                name, arguments.size(), declared.parameters().size(), () -> parts(declared.parameters(), Name::text));
        Fun fun = program.funs.compiled(name.text());
        return fun == null ? REFUSED : new Term.Call(fun, arguments);
    }

    private Term builtin(Name name, List<Term> arguments) {
        Builtin function = Builtin.named(name.text());
        if (function == null) {
            report.error(name.span(), "there is no function " + name.quoted(), () -> {
                Set<String> known = new TreeSet<>(Builtin.names());
                known.addAll(declarations.funs().keySet());
                return Spelling.hint(
                        name.text(), known, "the functions are " + String.join(", ", new TreeSet<>(Builtin.names())));
            });
            return REFUSED;
        }
        declarations.checkArguments(
                name, arguments.size(), function.nearestArity(arguments.size()), function::parameters);
        int pattern = function.parameters().indexOf("pattern");
        if (pattern >= 0
                && pattern < arguments.size()
                && arguments.get(pattern) instanceof Term.Constant constant
                && constant.value() instanceof Value.Str text) {
            TimePatterns.mistake(text.value())
                    .ifPresent(mistake -> program.doubt(
                            name.span(), "this pattern fails when it is used: " + mistake.what(), mistake.remedy()));
        }
        return new Term.Apply(name.text(), function.varies(), arguments);
    }
}
