package io.klaimflow.system.reference;

import static io.klaimflow.system.reference.Scope.Inside.ATOMIC;
import static io.klaimflow.system.reference.Scope.Inside.CANCELLABLE;
import static io.klaimflow.system.reference.Scope.Inside.CATCH;

import java.util.ArrayList;
import java.util.List;
import java.util.Optional;

/** The {@code try} blocks of a {@link Generator}'s programs. They nest more deeply than the rest, as a saga's do. */
final class TryGenerator {
    private static final int MOST_NESTED = 2;

    private final Dice dice;
    private final Generator generator;
    private final WaitGenerator waits;

    TryGenerator(Dice dice, Generator generator, WaitGenerator waits) {
        this.dice = dice;
        this.generator = generator;
        this.waits = waits;
    }

    /** One with any body and no deadline. */
    Node plain(Scope scope) {
        String error = dice.name();
        List<Node> body = List.of(new Node.Block(generator.sequence(scope.deeper())), mayFail(scope));
        return new Node.Try(body, Optional.empty(), Optional.empty(), error, handler(scope, error));
    }

    /** One that is likely to be cancelled: by a tuple, by the time or by a child's error. */
    void add(List<Node> nodes, Scope scope) {
        add(nodes, scope, 0);
    }

    private void add(List<Node> nodes, Scope scope, int nesting) {
        Optional<Node.Await> until = dice.chance(2 + nesting)
                ? Optional.of(new Node.Await(dice.below(3) > 0, waits.mail(nodes, scope, "_", dice.declaredPlace())))
                : Optional.empty();
        Optional<Term> within = dice.chance(3 + nesting)
                ? Optional.of(dice.sometimes(scope, Term.of(dice.pick(List.of(0, 0, -1, 2))), Dice.FOR_EVER))
                : Optional.empty();
        boolean cancelsItself = nesting == 0 && until.isEmpty() && within.isEmpty();
        List<Node> body = body(scope.inside(CANCELLABLE, true).deeper(), nesting, cancelsItself);
        String error = dice.name();
        nodes.add(new Node.Try(body, until, within, error, handler(scope, error)));
    }

    private List<Node> body(Scope start, int nesting, boolean cancelsItself) {
        List<Node> nodes = new ArrayList<>();
        Scope scope = generator.addSimple(nodes, start);
        if (cancelsItself || dice.chance(4)) {
            scope = generator.addEach(nodes, scope, Term.of(2 + dice.below(2)).range());
            nodes.add(dice.log(scope));
            if (cancelsItself || dice.chance(3)) {
                nodes.add(failOneChild(scope));
            }
            if (dice.below(3) > 0) {
                nodes.add(undoableStep(scope));
            }
        }
        for (int left = 1 + dice.below(2); left > 0; left--) {
            switch (dice.below(nesting < MOST_NESTED ? 10 : 6)) {
                case 0, 1, 2 -> scope = waits.add(nodes, scope);
                case 3 -> nodes.add(new Node.Sleep(dice.chance(3) ? Term.of(0) : Dice.FOR_EVER));
                case 4 -> nodes.add(new Node.Block(List.of(generator.call(scope))));
                case 5 ->
                    nodes.add(
                            scope.depth() < Generator.DEEPEST
                                    ? new Node.Block(generator.sequence(scope))
                                    : mayFail(scope));
                default -> add(nodes, scope, nesting + 1);
            }
            nodes.add(dice.log(scope));
        }
        if (dice.chance(3)) {
            nodes.add(mayFail(scope));
        }
        return nodes;
    }

    /** It may wait first, and so fail when its siblings are stored. */
    private Node failOneChild(Scope child) {
        List<Node> failing = new ArrayList<>();
        if (dice.chance(3)) {
            failing.add(new Node.Await(
                    true, Node.Template.of("w", dice.declaredPlace(), Term.of("mail"), child.unique(dice.mark()))));
        }
        failing.add(new Node.Fail(Term.of(Trouble.GIVEN_UP)));
        Term isChosen = child.lastNumber().is(Dice.V.modulo(Term.of(4)));
        return new Node.Block(List.of(new Node.If(isChosen, failing, List.of())));
    }

    /** It stays paused, so its catch shows what cancelled it. */
    private Node undoableStep(Scope scope) {
        String error = dice.name();
        return new Node.Try(
                List.of(new Node.Sleep(Dice.FOR_EVER)),
                Optional.empty(),
                Optional.empty(),
                error,
                handler(scope, error));
    }

    private List<Node> handler(Scope outside, String error) {
        Scope scope =
                outside.deeper().inside(CATCH, true).inside(CANCELLABLE, false).withNumber(Trouble.lineOf(error));
        List<Node> nodes = new ArrayList<>();
        nodes.add(Node.Out.at(
                dice.place(scope),
                Term.of("log"),
                dice.mark(),
                scope.owner(),
                Trouble.summaryOf(error),
                Trouble.lineOf(error)));
        switch (scope.is(ATOMIC) ? 0 : dice.below(6)) {
            case 0 ->
                nodes.add(
                        scope.depth() <= Generator.DEEPEST
                                ? new Node.Block(generator.sequence(scope))
                                : mayFail(scope));
            case 1, 2 -> {
                scope = waits.add(nodes, scope);
                nodes.add(dice.log(scope));
            }
            default -> nodes.add(new Node.Let(dice.register(), dice.number(scope)));
        }
        if (dice.chance(4)) {
            nodes.add(new Node.If(
                    dice.test(scope), List.of(new Node.Fail(Term.variable(error))), List.of(dice.log(scope))));
        } else if (!scope.is(ATOMIC) && !outside.is(CATCH) && dice.chance(3)) {
            nodes.add(generator.retry(scope));
        }
        return nodes;
    }

    /** An error for some instances. */
    Node mayFail(Scope scope) {
        if (dice.chance(2)) {
            return new Node.Let(dice.register(), dice.risky(scope));
        }
        Node fail = new Node.Fail(dice.chance(3) ? dice.number(scope) : Term.of(Trouble.GIVEN_UP));
        return new Node.Block(List.of(new Node.If(dice.test(scope), List.of(fail), List.of())));
    }
}
