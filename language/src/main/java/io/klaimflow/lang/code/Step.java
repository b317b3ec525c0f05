package io.klaimflow.lang.code;

import org.jspecify.annotations.Nullable;

/**
 * One node of a program's graph. Steps are numbered in source order, so every edge leads to a higher index, except
 * those that repeat a {@code for}.
 *
 * @param position the offset in the text of the token that begins the step. No two steps share one. Stored instances
 *     point to it, so that they do not depend on how a release numbers steps.
 * @param source the action or test as written, on one line, such as {@code out(x)@s1}
 * @param handler where a failure goes. Inside {@code atomic} or the body of an {@link Op.Join}, it is only ever a {@code try}
 *     inside that block.
 * @param region the innermost one
 * @param block the index of the innermost {@link Op.Join} whose body the step is in, or {@link #END}
 */
public record Step(
        int index,
        int position,
        int line,
        String source,
        Scope scope,
        @Nullable Handler handler,
        @Nullable Region region,
        int block,
        Op op) {
    /** In place of an index: the instance ends. */
    public static final int END = -1;
}
