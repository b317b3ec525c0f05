package io.klaimflow.lang.code;

import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * A checked program.
 *
 * @param text the source, without a byte-order mark; positions are offsets in it
 * @param parts the program's own file, and then those that it imports
 * @param steps by index. Those of one process or procedure are adjacent.
 */
public record Program(
        String text,
        List<SourcePart> parts,
        Map<String, Locality> localities,
        List<TopLevel> processes,
        List<Proc> procs,
        List<Step> steps) {
    /** The imported file that a position is in; null for the program's own. */
    public @Nullable String fileAt(int position) {
        return SourcePart.at(parts, position).file();
    }

    public SourceLine lineOf(Step step) {
        return new SourceLine(fileAt(step.position()), step.line());
    }

    /**
     * An operand of the outermost {@code |}, other than {@code Nil}.
     *
     * @param id a hash of the process's meaning, not of its layout, comments or neighbours; equal processes are numbered
     * @param entry its first step; a trigger's is an {@link Op.Await} that takes from a named locality
     * @param last its last step
     */
    public record TopLevel(String id, boolean trigger, int entry, int last) {}

    /**
     * A declared procedure.
     *
     * @param entry {@link Step#END} for an empty body
     * @param slots where the arguments go
     */
    public record Proc(String name, List<Integer> slots, int entry, int last) {}
}
