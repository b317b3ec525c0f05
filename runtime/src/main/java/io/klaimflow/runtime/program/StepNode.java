package io.klaimflow.runtime.program;

import io.klaimflow.lang.code.Compute;
import io.klaimflow.lang.code.Op;
import io.klaimflow.lang.code.Step;
import java.util.ArrayList;
import java.util.List;

/** A step in a {@link StepGraph}. Two nodes are equal only if they are the same. */
public final class StepNode {
    private final ProgramText text;
    private final Step step;

    /** Equal for the nodes that share a frame: those of one top-level process or one {@code proc}. */
    final int process;

    final List<StepNode> followers = new ArrayList<>(2);
    final List<ResourceAccess> accesses = new ArrayList<>(1);
    List<String> sites = List.of();

    /** Where the instances that wait for one at this step can go on, when it ends or is cancelled. */
    List<StepNode> exits = List.of();

    /** For the step that begins a block, where its instance and those that wait for that can go on after it. */
    List<StepNode> afterBlock = List.of();

    /** Whether one of its {@link #exits} may run this same {@code proc}, with other bindings. */
    boolean returnsToOwnProc;

    boolean beginsTrigger;

    StepNode(ProgramText text, Step step, int process) {
        this.text = text;
        this.step = step;
        this.process = process;
    }

    public ProgramText text() {
        return text;
    }

    public Step step() {
        return step;
    }

    /** What can come next in the same turn, a handler, a called {@code proc} and the body of an {@code eval} included. */
    public List<StepNode> followers() {
        return followers;
    }

    /** An {@code atomic} block has none of its own: they are those of the nodes inside it. */
    public List<ResourceAccess> accesses() {
        return accesses;
    }

    /** Where it can be run. There are none if it can be run anywhere, or goes with its {@code atomic}, {@code select} or {@code try}. */
    public List<String> sites() {
        return sites;
    }

    public boolean beginsTrigger() {
        return beginsTrigger;
    }

    /** Whether an instance here can go on to any number of steps or instances in one turn. */
    public boolean repeats() {
        Op op = step.op();
        return op instanceof Op.Each || op instanceof Op.Call || op instanceof Compute.Repeat || op instanceof Op.Scan;
    }
}
