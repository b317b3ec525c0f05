package io.klaimflow.system.reference;

import java.util.List;
import java.util.Optional;

/** An element of a sequence. One that has an {@code otherwise}, a {@link Fork}, a {@link Call} and a {@link Fail} stand only at its end. */
sealed interface Node {
    /** A template: the leading fields are compared, and the rest are bound. */
    record Template(List<Term> actuals, List<Formal> formals, Term place, Optional<Term> where) {
        /** With one more field, which must be an integer unless it is {@code _}. */
        static Template of(String formal, Term place, Term... actuals) {
            return new Template(List.of(actuals), List.of(new Formal(formal, !formal.equals("_"))), place);
        }

        Template(List<Term> actuals, List<Formal> formals, Term place) {
            this(actuals, formals, place, Optional.empty());
        }

        Template where(Term condition) {
            return new Template(actuals, formals, place, Optional.of(condition));
        }

        /** See {@link Generator} for the tags. */
        boolean hasTag(String tag) {
            return actuals.get(0).text().equals(Term.of(tag).text());
        }
    }

    /** The name {@code _} binds nothing. */
    record Formal(String name, boolean onlyInt) {}

    record Out(List<Term> fields, Term place) implements Node {
        static Node at(Term place, Term... fields) {
            return new Out(List.of(fields), place);
        }
    }

    record Update(List<Term> fields, Term place) implements Node {}

    record Delete(Template template) implements Node {}

    /** {@code in} or {@code read}. */
    record Await(boolean takes, Template template) implements Node {}

    /** {@code inall} or {@code readall}. */
    record Gather(boolean takes, Template template) implements Node {}

    record Let(String name, Term value) implements Node {}

    record Each(String name, Term list) implements Node {}

    record EachMatch(Template template) implements Node {}

    record Eval(List<Node> body, Term place) implements Node {}

    record NewSpace(String name) implements Node {}

    record Sleep(Term millis) implements Node {}

    record Block(List<Node> body) implements Node {}

    record Atomic(List<Node> body) implements Node {}

    record For(String name, Term list, List<Node> body) implements Node {}

    record ForMatch(Template template, List<Node> body) implements Node {}

    /** Each branch begins with an {@link Await} or a {@link Sleep}. */
    record Select(List<List<Node>> branches) implements Node {}

    record Try(List<Node> body, Optional<Await> until, Optional<Term> within, String error, List<Node> handler)
            implements Node {}

    record Fail(Term reason) implements Node {}

    record IfUpdated(Update update, List<Node> then, List<Node> otherwise) implements Node {}

    record If(Term test, List<Node> then, List<Node> otherwise) implements Node {}

    /** {@code inp} and {@code readp} without a duration; {@code in} and {@code read} with one. */
    record Probe(boolean takes, Template template, Optional<Term> within, List<Node> then, List<Node> otherwise)
            implements Node {}

    record Fork(List<Node> left, List<Node> right) implements Node {}

    record Call(String proc, List<Term> arguments) implements Node {}

    /** Whether a block with this text joins, and so gives back the bindings from before it. */
    static boolean joins(List<Node> sequence) {
        return sequence.stream()
                .anyMatch(node -> node instanceof Each
                        || node instanceof EachMatch
                        || node instanceof Fork
                        || node instanceof Call
                        || parts(node).stream().anyMatch(Node::joins));
    }

    private static List<List<Node>> parts(Node node) {
        if (node instanceof Block block) {
            return List.of(block.body);
        } else if (node instanceof For loop) {
            return List.of(loop.body);
        } else if (node instanceof ForMatch loop) {
            return List.of(loop.body);
        } else if (node instanceof Try attempt) {
            return List.of(attempt.body, attempt.handler);
        } else if (node instanceof If choice) {
            return List.of(choice.then, choice.otherwise);
        } else if (node instanceof IfUpdated choice) {
            return List.of(choice.then, choice.otherwise);
        } else if (node instanceof Probe probe) {
            return List.of(probe.then, probe.otherwise);
        }
        return node instanceof Select select ? select.branches : List.of();
    }
}
