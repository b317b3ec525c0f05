package io.klaimflow.system.reference;

import java.util.List;
import java.util.Optional;

/** An element of a sequence. {@link If}, {@link Probe}, {@link Fork} and {@link Call} stand only at its end. */
sealed interface Node {
    /** A template: the leading fields are compared, and the rest are bound. */
    record Template(List<Term> actuals, List<Formal> formals, Term place) {}

    /** The name {@code _} binds nothing. */
    record Formal(String name, boolean onlyInt) {}

    record Out(List<Term> fields, Term place) implements Node {}

    /** {@code in} or {@code read}. */
    record Await(boolean takes, Template template) implements Node {}

    /** {@code inall} or {@code readall}. */
    record Gather(boolean takes, Template template) implements Node {}

    record Let(String name, Term value) implements Node {}

    record Each(String name, Term list) implements Node {}

    record Eval(List<Node> body, Term place) implements Node {}

    record NewSpace(String name) implements Node {}

    record Sleep(Term millis) implements Node {}

    record Block(List<Node> body) implements Node {}

    record Atomic(List<Node> body) implements Node {}

    record For(String name, Term list, List<Node> body) implements Node {}

    record Try(List<Node> body, String error, List<Node> handler) implements Node {}

    record If(Term test, List<Node> then, List<Node> otherwise) implements Node {}

    /** {@code inp} and {@code readp} without a duration; {@code in} and {@code read} with one. */
    record Probe(boolean takes, Template template, Optional<Term> within, List<Node> then, List<Node> otherwise)
            implements Node {}

    record Fork(List<Node> left, List<Node> right) implements Node {}

    record Call(String proc, List<Term> arguments) implements Node {}
}
