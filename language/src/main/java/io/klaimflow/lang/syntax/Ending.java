package io.klaimflow.lang.syntax;

import java.util.List;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** What a sequence ends in. No dot can follow it. */
public sealed interface Ending {
    /** The sequences that the ending chooses from or forks into. */
    default List<Sequence> branches() {
        return List.of();
    }

    record Nil() implements Ending {}

    record Call(Name proc, List<Expr> arguments, Span span) implements Ending {}

    /** {@code P | Q | R}, with the place of its first bar. */
    record Parallel(List<Sequence> branches, Span bar) implements Ending {}

    /** An {@code if} and each {@code else if} after it. */
    record If(List<Arm> arms, Sequence otherwise) implements Ending {
        @Override
        public List<Sequence> branches() {
            return Stream.concat(arms.stream().map(Arm::then), Stream.of(otherwise))
                    .toList();
        }
    }

    record Arm(Guard test, Sequence then) {}

    /** What an {@code if} tests. */
    sealed interface Guard {}

    record Condition(Expr value, Span span) implements Guard {}

    /** A probe, or a wait with a deadline. */
    record Match(Action.Lookup lookup, @Nullable Expr within, Span span) implements Guard {}

    /** Whether an {@code update} found its row. */
    record Updated(Action.Update update) implements Guard {}
}
