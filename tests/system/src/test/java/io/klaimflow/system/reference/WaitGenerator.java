package io.klaimflow.system.reference;

import static io.klaimflow.system.reference.Dice.FOR_EVER;
import static io.klaimflow.system.reference.Dice.V;

import io.klaimflow.system.reference.Node.Formal;
import io.klaimflow.system.reference.Node.Out;
import io.klaimflow.system.reference.Node.Template;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;

/** The parts of a {@link Generator}'s programs that may pause. */
final class WaitGenerator {
    private static final Term MSG = Term.of("msg");

    private final Dice dice;
    private final Generator generator;

    WaitGenerator(Dice dice, Generator generator) {
        this.dice = dice;
        this.generator = generator;
    }

    Scope add(List<Node> nodes, Scope scope) {
        Term place = dice.place(scope);
        switch (dice.below(scope.is(Scope.Inside.CANCELLABLE) ? 5 : 11)) {
            case 0 -> {
                nodes.add(generator.own(scope, place));
                nodes.add(new Node.Await(dice.chance(2), generator.owned(scope, dice.register(), place)));
            }
            case 1 -> nodes.add(await(false, fact(scope, place), scope));
            case 2, 3 ->
                nodes.add(await(dice.chance(2), mail(nodes, scope, dice.register(), dice.declaredPlace()), scope));
            case 4 -> addQueue(nodes, scope);
            case 5, 6 ->
                nodes.add(new Node.Sleep(
                        dice.chance(8) ? dice.sometimes(scope, FOR_EVER, Term.of(0)) : dice.moment(scope)));
            case 7 -> {
                String count = dice.name();
                nodes.add(new Node.Await(true, Template.of(count, place, Term.of("count"))));
                nodes.add(Out.at(place, Term.of("count"), Term.variable(count).plus(V)));
            }
            case 8 -> addFanIn(nodes, scope);
            default -> {
                return addRendezvous(nodes, scope);
            }
        }
        return scope;
    }

    /** Some instances put the tuple themselves first. For the others it comes in a later run, or never. */
    Template mail(List<Node> nodes, Scope scope, String formal, Term place) {
        Term address = scope.unique(dice.mark());
        if (dice.below(3) > 0) {
            Node put = Out.at(place, Term.of("mail"), address, dice.number(scope));
            nodes.add(new Node.Block(List.of(new Node.If(dice.test(scope), List.of(put), List.of()))));
        }
        return dice.narrowed(Template.of(formal, place, Term.of("mail"), address), scope);
    }

    void addSelect(List<Node> nodes, Scope scope) {
        List<Term> places = dice.inOneDatabase(scope);
        List<List<Node>> branches = new ArrayList<>();
        List<Long> moments = new ArrayList<>(List.of(0L, 1L, 2L, 3L));
        for (int left = 2 + dice.below(3); left > 0; left--) {
            Term place = dice.pick(places);
            List<Node> branch = new ArrayList<>();
            branch.add(
                    switch (dice.below(6)) {
                        case 0 -> new Node.Sleep(FOR_EVER);
                        case 1 ->
                            new Node.Sleep(dice.sometimes(
                                    scope, FOR_EVER, Term.of(moments.remove(dice.below(moments.size())))));
                        case 2 -> new Node.Await(false, fact(scope, place));
                        default -> new Node.Await(dice.below(3) > 0, mail(nodes, scope, dice.register(), place));
                    });
            branch.addAll(dice.chance(3) ? generator.sequence(scope.deeper()) : List.of(dice.log(scope)));
            branches.add(branch);
        }
        nodes.add(new Node.Select(branches));
    }

    /** Children wait at one action, in the order of their list, each with its own condition on the same tuples. */
    private void addQueue(List<Node> nodes, Scope scope) {
        Template mail = mail(nodes, scope, "w", dice.declaredPlace());
        List<Node> children = new ArrayList<>();
        Scope child =
                generator.addEach(children, scope, Term.of(2 + dice.below(2)).range());
        Term got = Term.variable("w");
        children.add(new Node.Await(true, mail.where(dice.condition(got.plus(child.lastNumber()), child))));
        children.add(dice.log(child, got));
        nodes.add(dice.chance(2) ? new Node.Block(children) : new Node.Eval(children, dice.declaredPlace()));
    }

    private Template fact(Scope scope, Term place) {
        Term key = dice.pick(scope.numbers()).modulo(Term.of(Generator.FACT_KEYS));
        return Template.of(dice.register(), place, Term.of("fact"), key);
    }

    /** A child does some work, and sends a number or a fresh space of its own. */
    private Scope addRendezvous(List<Node> nodes, Scope scope) {
        Term meeting = meetingPlace(nodes, scope);
        Term channel = scope.unique(dice.mark());
        Scope child = scope.evaluated(dice.mark());
        List<Node> sender = new ArrayList<>();
        if (scope.depth() < Generator.DEEPEST) {
            sender.add(new Node.Block(generator.sequence(child.deeper())));
        }
        boolean sendsSpace = dice.chance(3);
        String received = sendsSpace ? dice.name() : dice.register();
        if (sendsSpace) {
            String fresh = dice.name();
            sender.add(new Node.NewSpace(fresh));
            sender.add(Out.at(Term.variable(fresh), Term.of("own"), scope.owner(), V));
            sender.add(Out.at(meeting, MSG, channel, Term.variable(fresh)));
        } else {
            sender.add(Out.at(meeting, MSG, channel, dice.number(child)));
            sender.add(Out.at(meeting, MSG, channel, dice.number(child)));
        }
        nodes.add(new Node.Eval(sender, dice.place(scope)));
        if (!sendsSpace) {
            nodes.add(await(dice.chance(2), dice.narrowed(Template.of(received, meeting, MSG, channel), scope), scope));
            return scope;
        }
        Term space = Term.variable(received);
        nodes.add(new Node.Await(
                true, new Template(List.of(MSG, channel), List.of(new Formal(received, false)), meeting)));
        nodes.add(new Node.Await(dice.chance(2), generator.owned(scope, dice.register(), space)));
        return scope.withPlace(space);
    }

    /** Children send a number each, and their parent adds those up. */
    private void addFanIn(List<Node> nodes, Scope scope) {
        Term meeting = meetingPlace(nodes, scope);
        Term channel = scope.unique(dice.mark());
        Term turns = Term.of(1 + dice.below(3)).range();
        String index = dice.name();
        String part = dice.name();
        Node send = Out.at(meeting, MSG, channel, dice.number(scope).plus(Term.variable(index)));
        nodes.add(new Node.Eval(List.of(new Node.Each(index, turns), send), dice.place(scope)));
        nodes.add(new Node.For(
                dice.name(),
                turns,
                List.of(
                        new Node.Await(true, Template.of(part, meeting, MSG, channel)),
                        new Node.Let("v", V.plus(Term.variable(part))))));
    }

    /** A place that means the same to a child, as {@code self} does not. */
    private Term meetingPlace(List<Node> nodes, Scope scope) {
        Term place = dice.place(scope);
        if (!place.equals(Term.SELF)) {
            return place;
        }
        String name = dice.name();
        nodes.add(new Node.Let(name, place));
        return Term.variable(name);
    }

    /** Waits for a tuple of another's, so with no time limit that a test reaches. */
    private Node await(boolean takes, Template template, Scope scope) {
        return dice.chance(3)
                ? new Node.Block(List.of(
                        new Node.Probe(takes, template, Optional.of(FOR_EVER), List.of(), List.of(dice.log(scope)))))
                : new Node.Await(takes, template);
    }
}
