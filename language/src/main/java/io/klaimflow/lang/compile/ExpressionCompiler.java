package io.klaimflow.lang.compile;

import io.klaimflow.lang.check.Declarations;
import io.klaimflow.lang.code.Expression;
import io.klaimflow.lang.code.Place;
import io.klaimflow.lang.code.Template;
import io.klaimflow.lang.eval.Builtin;
import io.klaimflow.lang.syntax.Expr;
import io.klaimflow.lang.syntax.Field;
import io.klaimflow.lang.syntax.Name;
import io.klaimflow.lang.syntax.Report;
import io.klaimflow.lang.syntax.Spelling;
import io.klaimflow.lang.value.Shape;
import io.klaimflow.lang.value.Value;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.TreeSet;
import java.util.function.Function;
import java.util.function.Supplier;
import java.util.stream.Collectors;

/** Resolves the names in expressions, templates and places against what is bound where they stand. */
final class ExpressionCompiler {
    /** Stands for what has been reported, so that compiling can go on and find more. It is never run. */
    private static final Expression REFUSED = Expressions.constant(Value.NULL);

    private final Declarations declarations;
    private final Names names;
    private final Report report;

    // What the template that is being compiled has used so far.
    private Set<Integer> slotsRead = new HashSet<>();
    private final List<Name> varyingCalls = new ArrayList<>();

    /** The names that the template being compiled binds; empty outside one. */
    private Set<String> ownFormals = Set.of();

    ExpressionCompiler(Declarations declarations, Names names, Report report) {
        this.declarations = declarations;
        this.names = names;
        this.report = report;
    }

    List<Expression> compile(List<Expr> exprs) {
        List<Expression> compiled = new ArrayList<>(exprs.size());
        for (Expr expr : exprs) {
            compiled.add(compile(expr));
        }
        return List.copyOf(compiled);
    }

    Expression compile(Expr expr) {
        if (expr instanceof Expr.Literal literal) {
            return Expressions.constant(literal.value());
        } else if (expr instanceof Expr.Reference reference) {
            return reference(reference.name());
        } else if (expr instanceof Expr.ListOf list) {
            return Expressions.list(compile(list.items()));
        } else if (expr instanceof Expr.ObjectOf object) {
            return Expressions.object(
                    parts(object.members(), Expr.Member::key), compile(parts(object.members(), Expr.Member::value)));
        } else if (expr instanceof Expr.Apply apply) {
            return apply(apply.function(), compile(apply.arguments()));
        } else if (expr instanceof Expr.Not not) {
            return Expressions.not(compile(not.operand()));
        } else if (expr instanceof Expr.Negate negate) {
            return Expressions.negate(compile(negate.operand()));
        } else if (expr instanceof Expr.Chain chain) {
            List<Expr> operands = new ArrayList<>(List.of(chain.first()));
            operands.addAll(parts(chain.links(), Expr.Link::operand));
            return Expressions.chain(parts(chain.links(), Expr.Link::operator), compile(operands));
        } else if (expr instanceof Expr.Path path) {
            return Expressions.path(compile(path.target()), compile(path.selectors()));
        }
        Expr.Choice choice = (Expr.Choice) expr;
        return Expressions.choice(
                compile(parts(choice.cases(), Expr.Case::test)),
                compile(parts(choice.cases(), Expr.Case::value)),
                compile(choice.otherwise()));
    }

    private static <T, P> List<P> parts(List<T> wholes, Function<T, P> part) {
        return wholes.stream().map(part).toList();
    }

    /** The formals get their slots but are not bound: the caller knows on which path they are. */
    Template template(List<Field> fields) {
        slotsRead = new HashSet<>();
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
        return new Template(
                new Shape(parts(fields, Field::rule)),
                List.copyOf(actuals),
                List.copyOf(formals),
                Set.copyOf(slotsRead));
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
        return () -> new Place.Variable(text, names.slot(text), names.isOnlyFresh(text));
    }

    private Expression reference(Name name) {
        String text = name.text();
        if (declarations.localities().containsKey(text)) {
            return Expressions.constant(new Value.Str(text));
        } else if (!names.isBound(text)) {
            refuseUnbound(
                    name,
                    "unknown name ",
                    List.of("true", "false", "null"),
                    "nothing binds it; a string needs quotes: " + Report.quote('"' + text + '"'));
            return REFUSED;
        }
        slotsRead.add(names.slot(text));
        return text.equals(Name.SELF) ? Expressions.self() : Expressions.variable(names.slot(text));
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
                known.addAll(words);
                return Spelling.hint(name.text(), known, otherwise);
            });
        }
    }

    private Expression apply(Name name, List<Expression> arguments) {
        Builtin function = Builtin.named(name.text());
        if (function == null) {
            report.error(
                    name.span(),
                    "there is no function " + name.quoted(),
                    () -> Spelling.hint(
                            name.text(),
                            Builtin.names(),
                            "the functions are " + String.join(", ", new TreeSet<>(Builtin.names()))));
            return REFUSED;
        }
        declarations.checkArguments(
                name, arguments.size(), function.parameters().size(), function::parameters);
        if (function.varies()) {
            varyingCalls.add(name);
        }
        return Expressions.apply(function, arguments);
    }
}
