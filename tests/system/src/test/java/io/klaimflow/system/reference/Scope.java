package io.klaimflow.system.reference;

import java.util.EnumSet;
import java.util.List;
import java.util.Set;
import java.util.stream.Stream;

/**
 * What the generator may use at one point of a program.
 *
 * @param owner a value that no other instance has
 * @param lineage the parts of a value that no other instance, and no other turn of a loop, has
 * @param numbers the variables that hold a number
 * @param places where actions may go; inside {@code atomic} they are in one database
 */
record Scope(Term owner, List<Term> lineage, List<Term> numbers, List<Term> places, Set<Inside> inside, int depth) {
    enum Inside {
        ATOMIC,
        /** A {@code try} that may be cancelled, where most pauses that end by themselves would be races. */
        CANCELLABLE,
        CATCH
    }

    /** At the start of a top-level process or a {@code proc}, where the {@link Generator#REGISTERS} are bound. */
    static Scope initial() {
        Term key = Term.variable("k");
        return new Scope(
                key,
                List.of(key),
                List.of(Term.variable("v"), Term.variable("w")),
                Model.SPACES.stream().map(Term::locality).toList(),
                Set.of(),
                0);
    }

    boolean is(Inside block) {
        return inside.contains(block);
    }

    /** A value that only this point of this instance has, given a mark that is nowhere else in the program. */
    Term unique(Term mark) {
        return Term.list(with(lineage, mark));
    }

    /** For an instance that {@code |} or {@code each} starts. */
    Scope child(Term mark) {
        return new Scope(unique(mark), with(lineage, mark), numbers, places, inside, depth + 1);
    }

    /** For one that {@code eval} starts, which no block holds. */
    Scope evaluated(Term mark) {
        return child(mark)
                .inside(Inside.ATOMIC, false)
                .inside(Inside.CANCELLABLE, false)
                .withPlace(Term.SELF);
    }

    Scope deeper() {
        return new Scope(owner, lineage, numbers, places, inside, depth + 1);
    }

    Scope atomic(List<Term> inOneDatabase) {
        return new Scope(owner, lineage, numbers, inOneDatabase, inside, depth + 1).inside(Inside.ATOMIC, true);
    }

    Scope inside(Inside block, boolean isInside) {
        Set<Inside> blocks = EnumSet.noneOf(Inside.class);
        blocks.addAll(inside);
        blocks.remove(block);
        if (isInside) {
            blocks.add(block);
        }
        return new Scope(owner, lineage, numbers, places, blocks, depth);
    }

    Scope turn(Term counter) {
        return new Scope(owner, with(lineage, counter), with(numbers, counter), places, inside, depth + 1);
    }

    Scope withNumber(Term number) {
        return new Scope(owner, lineage, with(numbers, number), places, inside, depth);
    }

    Term lastNumber() {
        return numbers.get(numbers.size() - 1);
    }

    Scope withPlace(Term place) {
        return new Scope(owner, lineage, numbers, with(places, place), inside, depth);
    }

    private static List<Term> with(List<Term> terms, Term last) {
        return Stream.concat(terms.stream(), Stream.of(last)).toList();
    }
}
