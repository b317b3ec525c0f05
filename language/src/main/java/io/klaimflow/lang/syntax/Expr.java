package io.klaimflow.lang.syntax;

import io.klaimflow.lang.code.Operator;
import io.klaimflow.lang.value.Value;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** An expression. What can go on without nesting is a list, so that a tree is never much deeper than its text. */
public sealed interface Expr {
    record Literal(Value value) implements Expr {}

    /** A variable, a locality or {@code self}. */
    record Reference(Name name) implements Expr {}

    record ListOf(List<Expr> items) implements Expr {}

    record ObjectOf(List<Member> members) implements Expr {}

    /** A key that is written out is held as a string. */
    record Member(Expr key, Expr value) {}

    /** {@code [value for(name = list) where(condition)]}. */
    record Comprehension(
            Expr value, Name name, Expr list, @Nullable Expr condition) implements Expr {}

    record Apply(Name function, List<Expr> arguments) implements Expr {}

    record Not(Expr operand) implements Expr {}

    record Negate(Expr operand) implements Expr {}

    /** {@code a + b - c}: operators of one level. */
    record Chain(Operator.Level level, Expr first, List<Link> links) implements Expr {}

    record Link(Operator operator, Expr operand) {}

    /** {@code a.b[c]}, where {@code .b} is held as {@code ["b"]}. Each selector has a position. */
    record Path(Expr target, List<Expr> selectors, List<Integer> positions) implements Expr {}

    /** {@code if a then b else if c then d else e}. */
    record Choice(List<Case> cases, Expr otherwise) implements Expr {}

    record Case(Expr test, Expr value) {}
}
