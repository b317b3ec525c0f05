package io.klaimflow.system.reference;

import java.util.ArrayList;
import java.util.List;
import java.util.Random;

/** The random names and expressions of one program. */
final class Dice {
    static final Term V = Term.variable("v");
    static final Term FOR_EVER = Term.of(Wait.FOR_EVER_MILLIS);

    /** Each has two parameters, and may call those before it. */
    final List<Model.Fun> funs = new ArrayList<>();

    private final Random random;
    private int marks;

    Dice(Random random) {
        this.random = random;
        // The parameters have the names of the caller's variables, which a fun must not see.
        for (String name : List.of("f", "g")) {
            funs.add(new Model.Fun(
                    name,
                    List.of("w", "v"),
                    number(Scope.initial())
                            .plus(V.times(Term.of(3)))
                            .plus(Term.variable("w"))
                            .modulo(Term.of(89))));
        }
    }

    /** The latest place is the likeliest, so that a variable is used, and a probe finds what was put. */
    Term place(Scope scope) {
        return chance(3) ? scope.places().get(scope.places().size() - 1) : pick(scope.places());
    }

    /** One that is certain to exist, and that the test can put tuples into. */
    Term declaredPlace() {
        return Term.locality(pick(Model.SPACES));
    }

    Term somePlace(Scope scope) {
        return sometimes(scope, chance(4) ? Term.of("nowhere") : place(scope), place(scope));
    }

    List<Term> inOneDatabase(Scope scope) {
        if (scope.is(Scope.Inside.ATOMIC)) {
            return scope.places();
        }
        Term place = place(scope);
        return Generator.NEIGHBOURS.contains(place.text())
                ? Generator.NEIGHBOURS.stream().map(Term::locality).toList()
                : List.of(place);
    }

    Term number(Scope scope) {
        Term number = pick(scope.numbers());
        return switch (below(36)) {
            case 0 -> risky(scope);
            case 1, 2, 3, 4, 5, 6 -> number.plus(pick(scope.numbers())).modulo(Term.of(101));
            case 7, 8, 9, 10, 11, 12 -> number.times(small()).plus(small()).modulo(Term.of(97));
            case 13, 14, 15, 16, 17, 18 -> number.plus(small());
            case 19, 20 -> funs.isEmpty() ? number : Term.call(pick(funs), List.of(number, number(scope)));
            case 21 -> {
                // A register's name tests that the comprehension's own ends with it.
                String name = chance(2) ? register() : name();
                Scope inside = scope.withNumber(Term.variable(name));
                yield number(inside)
                        .forEach(name, number.modulo(Term.of(5)).range(), test(inside))
                        .sum();
            }
            default -> number;
        };
    }

    /** A number for some instances, and an error for others. */
    Term risky(Scope scope) {
        Term residue = pick(scope.numbers()).modulo(Term.of(3));
        return switch (below(3)) {
            case 0 -> Term.of(7).modulo(residue);
            case 1 -> Term.list(List.of(small(), V)).at(residue);
            default -> sometimes(scope, Term.of("text"), V).plus(small());
        };
    }

    /** Its elements differ, so that they tell rounds and children apart. */
    Term list(Scope scope) {
        Term list = chance(2)
                ? number(scope).modulo(Term.of(4)).range()
                : Term.of(2).range();
        if (chance(6)) {
            Term element = Term.variable(name());
            return element.plus(small()).forEach(element.text(), Term.of(4).range(), test(scope.withNumber(element)));
        }
        return chance(10) ? sometimes(scope, V, list) : list;
    }

    Term moment(Scope scope) {
        Term millis = Term.of(below(5) - 1);
        return chance(10) ? sometimes(scope, Term.of("soon"), millis) : millis;
    }

    Term test(Scope scope) {
        return chance(2)
                ? number(scope).below(number(scope))
                : number(scope).modulo(Term.of(2)).is(Term.of(0));
    }

    /** For {@code where}: a comparison that SQL could make, one that it cannot, or one that fails for some values. */
    Term condition(Term value, Scope scope) {
        Term known = pick(scope.numbers());
        return switch (below(7)) {
            case 0 -> value.below(known.plus(small()));
            case 1 -> known.modulo(Term.of(9)).below(value);
            case 2 -> value.is(small()).negated();
            case 3 -> Term.of(0).below(Term.of(7).modulo(value.modulo(Term.of(5))));
            case 4 -> small().below(value).and(condition(value, scope));
            default -> value.plus(known).modulo(Term.of(3)).is(Term.of(0)).negated();
        };
    }

    /** The template, with a condition on its last field every other time. */
    Node.Template narrowed(Node.Template template, Scope scope) {
        String last = template.formals().get(template.formals().size() - 1).name();
        return last.equals("_") || chance(2) ? template : template.where(condition(Term.variable(last), scope));
    }

    Term sometimes(Scope scope, Term rare, Term usual) {
        return pick(scope.numbers()).modulo(Term.of(3)).is(Term.of(1)).choose(rare, usual);
    }

    Node log(Scope scope) {
        return log(scope, number(scope));
    }

    Node log(Scope scope, Term what) {
        return Node.Out.at(place(scope), Term.of("log"), mark(), scope.owner(), V, what);
    }

    String register() {
        return chance(2) ? "v" : "w";
    }

    Term small() {
        return Term.of(below(10));
    }

    Term mark() {
        return Term.of("m" + ++marks);
    }

    String name() {
        return "x" + ++marks;
    }

    int below(int bound) {
        return random.nextInt(bound);
    }

    boolean chance(int oneIn) {
        return below(oneIn) == 0;
    }

    <T> T pick(List<T> choices) {
        return choices.get(below(choices.size()));
    }
}
