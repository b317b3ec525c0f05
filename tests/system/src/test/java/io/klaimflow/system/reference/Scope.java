package io.klaimflow.system.reference;

import java.util.List;
import java.util.stream.Stream;

/**
 * What the generator may use at one point of a program.
 *
 * @param owner a value that no other instance has
 * @param lineage the parts of a value that no other instance, and no other turn of a loop, has
 * @param numbers the variables that hold a number
 * @param places where actions may go; inside {@code atomic} they are in one database
 */
record Scope(Term owner, List<Term> lineage, List<Term> numbers, List<Term> places, Kind kind, int depth) {
    enum Kind {
        PROCESS,
        BLOCK,
        ATOMIC
    }

    /** At the start of a top-level process or a {@code proc}, where the {@link Generator#REGISTERS} are bound. */
    static Scope initial() {
        Term key = Term.variable("k");
        return new Scope(
                key,
                List.of(key),
                List.of(Term.variable("v"), Term.variable("w")),
                Generator.LOCALITIES.stream().map(Term::locality).toList(),
                Kind.PROCESS,
                0);
    }

    /** A value that only this point of this instance has, given a mark that is nowhere else in the program. */
    Term unique(Term mark) {
        return Term.list(with(lineage, mark));
    }

    /** For a new instance. */
    Scope child(Term mark) {
        return new Scope(unique(mark), with(lineage, mark), numbers, places, Kind.PROCESS, depth + 1);
    }

    Scope branch() {
        return new Scope(owner, lineage, numbers, places, kind, depth + 1);
    }

    Scope block() {
        return new Scope(owner, lineage, numbers, places, kind == Kind.ATOMIC ? kind : Kind.BLOCK, depth + 1);
    }

    Scope atomic(List<Term> inOneDatabase) {
        return new Scope(owner, lineage, numbers, inOneDatabase, Kind.ATOMIC, depth + 1);
    }

    Scope turn(Term counter) {
        return new Scope(owner, with(lineage, counter), with(numbers, counter), places, kind, depth).block();
    }

    Scope withNumber(Term number) {
        return new Scope(owner, lineage, with(numbers, number), places, kind, depth);
    }

    Scope withPlace(Term place) {
        return new Scope(owner, lineage, numbers, with(places, place), kind, depth);
    }

    private static List<Term> with(List<Term> terms, Term last) {
        return Stream.concat(terms.stream(), Stream.of(last)).toList();
    }
}
