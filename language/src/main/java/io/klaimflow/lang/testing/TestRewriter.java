package io.klaimflow.lang.testing;

import io.klaimflow.lang.check.KindRules;
import io.klaimflow.lang.code.Locality;
import io.klaimflow.lang.syntax.Action;
import io.klaimflow.lang.syntax.Body;
import io.klaimflow.lang.syntax.Ending;
import io.klaimflow.lang.syntax.Expr;
import io.klaimflow.lang.syntax.Field;
import io.klaimflow.lang.syntax.Name;
import io.klaimflow.lang.syntax.Report;
import io.klaimflow.lang.syntax.Sequence;
import io.klaimflow.lang.syntax.Span;
import io.klaimflow.lang.syntax.Tree;
import io.klaimflow.lang.syntax.UnplacedDiagnostic;
import io.klaimflow.lang.syntax.Verb;
import io.klaimflow.lang.value.FieldRule;
import io.klaimflow.lang.value.Value;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Function;
import java.util.stream.Stream;

/** Lets test code play the outside, by leading its actions on services and topics to {@link TestSuite.StandIn hidden spaces}. */
public final class TestRewriter {
    private final Report report;
    private final Map<String, Locality.Kind> kinds = new HashMap<>();
    private final Map<String, TestSuite.StandIn> standIns = new LinkedHashMap<>();
    private final List<Tree.LocalityDeclaration> hidden = new ArrayList<>();

    /** Where the id of a request is bound or used, which the test's text does not show. */
    private final Map<Span, Name> servicesAt = new HashMap<>();

    /** @param localities of the program and of the test code */
    public TestRewriter(List<Tree.LocalityDeclaration> localities, Report report) {
        this.report = report;
        for (Tree.LocalityDeclaration locality : localities) {
            Locality.Kind kind = locality.kind();
            if (kinds.putIfAbsent(locality.name().text(), kind) == null
                    && (kind instanceof Locality.Service
                            || kind instanceof Locality.Kafka
                            || kind instanceof Locality.Inbound)) {
                // Numbered, since the locality's own name may be as long as a name can be.
                int number = standIns.size();
                standIns.put(
                        locality.name().text(),
                        new TestSuite.StandIn(declare("sent " + number), declare("given " + number)));
            }
        }
        declare(TestSuite.ENDED);
    }

    private String declare(String name) {
        hidden.add(new Tree.LocalityDeclaration(new Name(name, new Span(0, 0)), new Locality.Sql()));
        return name;
    }

    public Map<String, TestSuite.StandIn> standIns() {
        return Collections.unmodifiableMap(standIns);
    }

    /** Test code as a program with a process for each test. */
    public Tree rewrite(Tree code) {
        Set<String> names = new HashSet<>();
        for (Tree.Test test : code.tests()) {
            if (test.name().text().isBlank() || !names.add(test.name().text())) {
                report.error(test.name().span(), "this test has no name of its own", "say in its name what it shows");
            }
        }
        return new Tree(
                Stream.concat(code.localities().stream(), hidden.stream()).toList(),
                map(
                        code.procs(),
                        proc -> new Tree.ProcDeclaration(proc.name(), proc.parameters(), sequence(proc.body()))),
                code.funs(),
                map(code.tests(), this::process),
                List.of(),
                code.allowedLines());
    }

    /** Says what the compiler has found in the test's own terms. */
    public UnplacedDiagnostic explain(UnplacedDiagnostic error) {
        Name service = servicesAt.get(error.span());
        return service == null
                ? error
                : new UnplacedDiagnostic(
                        error.span(),
                        "in a test this `out` is a reply, but no request is taken from " + service.quoted()
                                + " on every path that leads here",
                        "take one first, in the same test or proc: " + Report.quote("in(!request)@" + service.text()));
    }

    /** Whether a warning is about a name that the test's text does not have. */
    public boolean isAboutHiddenName(UnplacedDiagnostic warning) {
        return servicesAt.containsKey(warning.span());
    }

    /** {@code { body | Nil }. out(true)@ENDED}. The bar gives all of the test's instances a parent, which those of {@code eval} lack. */
    private Sequence process(Tree.Test test) {
        Body body = ((Action.Block) test.body()).body();
        Sequence nil = new Sequence(List.of(), new Ending.Nil());
        Ending fork = new Ending.Parallel(
                List.of(sequence(body.process()), nil), test.name().span());
        return new Sequence(
                List.of(
                        new Action.Block(
                                new Body(new Sequence(List.of(), fork), body.openingBrace(), body.closingBrace())),
                        new Action.Out(
                                List.of(new Expr.Literal(Value.Bool.of(true))),
                                new Name(TestSuite.ENDED, test.word()),
                                test.word())),
                new Ending.Nil());
    }

    private Sequence sequence(Sequence sequence) {
        return new Sequence(map(sequence.actions(), this::action), ending(sequence.ending()));
    }

    private Ending ending(Ending ending) {
        if (ending instanceof Ending.Parallel parallel) {
            return new Ending.Parallel(map(parallel.branches(), this::sequence), parallel.bar());
        } else if (ending instanceof Ending.If choice) {
            return new Ending.If(
                    map(choice.arms(), arm -> new Ending.Arm(guard(arm.test()), sequence(arm.then()))),
                    sequence(choice.otherwise()));
        }
        return ending;
    }

    private Ending.Guard guard(Ending.Guard test) {
        return test instanceof Ending.Match match
                ? new Ending.Match(lookup(match.lookup(), true), match.within(), match.span())
                : test;
    }

    private Action action(Action action) {
        if (action instanceof Action.Out out) {
            return out(out);
        } else if (action instanceof Action.Lookup lookup) {
            return lookup(lookup, true);
        } else if (action instanceof Action.Eval eval) {
            return new Action.Eval(sequence(eval.body()), eval.place(), eval.span());
        } else if (action instanceof Action.Block block) {
            return new Action.Block(body(block.body()));
        } else if (action instanceof Action.Atomic atomic) {
            return new Action.Atomic(sequence(atomic.body()), atomic.span());
        } else if (action instanceof Action.For loop) {
            return new Action.For(loop.name(), loop.list(), body(loop.body()), loop.span());
        } else if (action instanceof Action.ForMatches loop) {
            return new Action.ForMatches(lookup(loop.matches(), false), body(loop.body()));
        } else if (action instanceof Action.Select select) {
            return new Action.Select(map(select.branches(), this::body), select.span());
        } else if (action instanceof Action.Try attempt) {
            Action.Lookup until = attempt.until() == null ? null : lookup(attempt.until(), false);
            return new Action.Try(
                    body(attempt.body()),
                    until,
                    attempt.within(),
                    attempt.error(),
                    body(attempt.recovery()),
                    attempt.span());
        }
        return action;
    }

    private Body body(Body body) {
        return new Body(sequence(body.process()), body.openingBrace(), body.closingBrace());
    }

    private Action out(Action.Out out) {
        Name place = out.place();
        TestSuite.StandIn standIn = standIns.get(place.text());
        if (standIn == null) {
            return out;
        }
        List<Expr> fields =
                new ArrayList<>(List.of(new Expr.Literal(Value.Num.of(out.span().start()))));
        if (isService(place)) {
            fields.add(new Expr.Reference(requestId(place)));
        } else if (kinds.get(place.text()) instanceof Locality.Inbound inbound) {
            if (out.fields().size() != inbound.fields().size()) {
                report.error(
                        out.span(),
                        "a tuple of " + place.quoted() + " has "
                                + inbound.fields().size() + " fields, not "
                                + out.fields().size(),
                        "its tuples are " + Report.quote("(" + String.join(", ", inbound.fields()) + ")"));
            }
        } else {
            KindRules.checkRecord(place, out.fields().size(), out.span(), report);
        }
        fields.addAll(out.fields());
        return new Action.Out(fields, new Name(standIn.given(), place.span()), out.span());
    }

    private Action.Lookup lookup(Action.Lookup lookup, boolean mayBind) {
        Name place = lookup.place();
        TestSuite.StandIn standIn = standIns.get(place.text());
        if (standIn == null || kinds.get(place.text()) instanceof Locality.Inbound) {
            return lookup;
        }
        List<Field> template = new ArrayList<>(lookup.template());
        if (isService(place)) {
            boolean takesOne = mayBind && (lookup.verb() == Verb.IN || lookup.verb() == Verb.INP);
            template.add(0, takesOne ? new Field.Formal(requestId(place), FieldRule.ANY) : new Field.Wildcard());
        } else {
            KindRules.checkRecord(place, template.size(), lookup.span(), report);
            if (template.size() == 2) {
                template.add(new Field.Wildcard());
            }
        }
        return new Action.Lookup(
                lookup.verb(),
                template,
                new Name(standIn.sent(), place.span()),
                lookup.where(),
                lookup.by(),
                lookup.span());
    }

    private boolean isService(Name place) {
        return kinds.get(place.text()) instanceof Locality.Service;
    }

    private Name requestId(Name service) {
        servicesAt.put(service.span(), service);
        return new Name(TestSuite.requestId(service.text()), service.span());
    }

    private static <T, R> List<R> map(List<T> items, Function<T, R> change) {
        return items.stream().map(change).toList();
    }
}
