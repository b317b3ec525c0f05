package io.klaimflow.runtime.model;

import io.klaimflow.lang.value.Value;
import java.util.List;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * The blocks and catches that an instance is inside, through all the calls that have led to it.
 *
 * @param depth how many blocks wait for it
 * @param frames how many procs and top-level processes those are in
 * @param guard the innermost of those blocks that is a {@code try}
 * @param catches the innermost last. They are noted only under a guard, since only there can they be cancelled.
 */
public record Nesting(int depth, int frames, @Nullable Guard guard, List<Catch> catches) {
    public static final Nesting NONE = new Nesting(0, 0, null, List.of());

    /**
     * The join of a {@code try}.
     *
     * @param depth of the instances directly inside it
     * @param root the id of the outermost guard
     */
    public record Guard(String store, long id, int depth, long root) {
        Value toValue() {
            return Row.of(new Value.Str(store), Value.Num.of(id), Value.Num.of(depth), Value.Num.of(root));
        }

        static @Nullable Guard of(Value value) {
            Row row = Row.in(value);
            return row == null ? null : new Guard(row.text(0), row.number(1), row.count(2), row.number(3));
        }
    }

    /**
     * @param proc the one that holds the {@code try}, as its name and arity
     * @param depth of the instance that entered it
     * @param cancellation goes on when the catch ends
     */
    public record Catch(String proc, int depth, @Nullable Cancellation cancellation) {}

    /** No guard of this depth or less can cancel the instance, since it runs a catch inside that. */
    public int shieldedDepth() {
        return catches.isEmpty() ? 0 : catches.get(catches.size() - 1).depth();
    }

    /** The innermost guard, if that can cancel the instance. */
    public @Nullable Guard canceller() {
        return guard != null && guard.depth() > shieldedDepth() ? guard : null;
    }

    public Nesting with(List<Catch> newCatches) {
        return new Nesting(depth, frames, guard, List.copyOf(newCatches));
    }

    Value toValue() {
        return Row.of(
                Value.Num.of(depth),
                Value.Num.of(frames),
                guard == null ? Value.NULL : guard.toValue(),
                Value.Seq.of(catches.stream()
                        .map(entered -> Row.of(
                                new Value.Str(entered.proc()),
                                Value.Num.of(entered.depth()),
                                Cancellation.toValue(entered.cancellation())))
                        .toList()));
    }

    static Nesting of(Value value) {
        Row row = Objects.requireNonNull(Row.in(value));
        return new Nesting(
                row.count(0),
                row.count(1),
                Guard.of(row.get(2)),
                ((Value.Seq) row.get(3))
                        .items().stream()
                                .map(entered -> Objects.requireNonNull(Row.in(entered)))
                                .map(entered ->
                                        new Catch(entered.text(0), entered.count(1), Cancellation.of(entered.get(2))))
                                .toList());
    }
}
