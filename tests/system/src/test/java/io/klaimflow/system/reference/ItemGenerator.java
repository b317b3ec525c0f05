package io.klaimflow.system.reference;

import io.klaimflow.system.reference.Node.Formal;
import io.klaimflow.system.reference.Node.Template;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;

/** Loops over {@code ("item", owner, id, number)} in a space or a table, which add to, change and take from what they loop over. */
final class ItemGenerator {
    private static final Term ITEM = Term.of("item");

    /** Those that a loop adds have greater ids than those it begins with. */
    private static final int MOST_ITEMS = 5;

    private record Items(Term place, Term owner) {
        boolean areRows() {
            return Model.TABLES.contains(place.text());
        }

        List<Term> fields(Term id, Term number) {
            return List.of(ITEM, owner, id, number);
        }

        Template one(Term id, String number) {
            return Template.of(number, place, ITEM, owner, id);
        }

        Template all(String id, String number) {
            return new Template(List.of(ITEM, owner), List.of(new Formal(id, false), new Formal(number, true)), place);
        }
    }

    private final Dice dice;
    private final Generator generator;
    private final WaitGenerator waits;

    ItemGenerator(Dice dice, Generator generator, WaitGenerator waits) {
        this.dice = dice;
        this.generator = generator;
        this.waits = waits;
    }

    void add(List<Node> nodes, Scope scope) {
        boolean isAtomic = scope.is(Scope.Inside.ATOMIC);
        Term place = isAtomic || dice.chance(2) ? dice.place(scope) : Term.locality(dice.pick(Model.TABLES));
        Items items = new Items(place, scope.unique(dice.mark()).spelled());

        // They are put in an order other than that of their keys.
        Term index = Term.variable(dice.name());
        Term scattered = index.times(Term.of(2)).modulo(Term.of(MOST_ITEMS));
        Node put = new Node.Out(
                items.fields(scattered, index.plus(dice.number(scope)).modulo(Term.of(11))), place);
        nodes.add(new Node.For(
                index.text(), Term.of(3 + dice.below(MOST_ITEMS - 2)).range(), List.of(put)));

        Term id = Term.variable(dice.name());
        Term number = Term.variable(dice.name());
        Template template = dice.narrowed(items.all(id.text(), number.text()), scope);
        boolean isEach = !isAtomic && dice.chance(2);
        Scope round = (isEach ? scope.child(Term.list(List.of(dice.mark(), id))) : scope.turn(id)).withNumber(number);
        List<Node> body = new ArrayList<>(isEach ? List.of(new Node.EachMatch(template)) : List.of());
        // Children are in order only until they pause, so the changes come first.
        for (int left = dice.below(3); left > 0; left--) {
            body.add(change(items, id, round));
        }
        body.add(dice.log(round, number));
        switch (dice.below(isAtomic ? 3 : 5)) {
            case 0 -> body.addAll(generator.sequence(round));
            case 1, 2 ->
                body.add(new Node.Let(
                        dice.register(), Dice.V.times(Term.of(3)).plus(id).modulo(Term.of(53))));
            default -> body.add(dice.log(waits.add(body, round)));
        }
        nodes.add(isEach ? new Node.Block(body) : new Node.ForMatch(template, body));
        if (dice.chance(2)) {
            nodes.add(new Node.Delete(dice.narrowed(items.all("_", dice.register()), scope)));
        }
    }

    private Node change(Items items, Term id, Scope scope) {
        Term other = id.plus(Term.of(dice.below(3))).modulo(Term.of(MOST_ITEMS));
        Term number = dice.number(scope).modulo(Term.of(11));
        Node.Update update = new Node.Update(items.fields(other, number), items.place);
        return switch (dice.below(items.areRows() ? 6 : 4)) {
            case 0 -> new Node.Out(items.fields(id.plus(Term.of(MOST_ITEMS)), number), items.place);
            case 1 -> new Node.Delete(dice.narrowed(items.one(other, dice.name()), scope));
            case 2, 3 -> {
                // A tuple that is put back is a new one, which the loop does not visit.
                Term found = Term.variable(dice.name());
                boolean takes = !items.areRows() || items.place.text().equals(Model.QUEUE);
                Node then = items.areRows() || dice.chance(2)
                        ? dice.log(scope, found)
                        : new Node.Out(items.fields(other, found), items.place);
                yield new Node.Block(List.of(new Node.Probe(
                        takes,
                        dice.narrowed(items.one(other, found.text()), scope),
                        Optional.empty(),
                        List.of(then),
                        List.of())));
            }
            case 4 -> update;
            default ->
                new Node.Block(List.of(new Node.IfUpdated(update, List.of(dice.log(scope)), List.of(dice.log(scope)))));
        };
    }
}
