package io.klaimflow.system.reference;

import java.util.ArrayDeque;
import java.util.Deque;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/** What an instance has yet to do in its block. What follows the block is another's: see {@link Frame}. */
final class Instance {
    sealed interface Task {
        Node node();
    }

    /** One round or child of a loop. */
    interface Visit {
        /** What it binds, or nothing if its tuple has gone. */
        Optional<Map<String, Object>> names();
    }

    record Perform(Node node) implements Task {}

    /** The choice among the branches of a {@code select}, inside its block. */
    record Choose(Node node) implements Task {}

    /**
     * The rest of a loop.
     *
     * @param body that of a {@code for}; the children of an {@code each} do the tasks that follow
     */
    record Loop(Node node, Deque<Visit> visits, Optional<List<Node>> body) implements Task {}

    final Deque<Task> tasks = new ArrayDeque<>();
    final Frame frame;
    Map<String, Object> bindings;

    /** The one whose text it runs, or "". */
    String proc;

    Instance(List<Node> sequence, Map<String, Object> bindings, Frame frame, String proc) {
        this.bindings = new HashMap<>(bindings);
        this.frame = frame;
        this.proc = proc;
        frame.live++;
        push(sequence);
    }

    /** One that belongs to no other. */
    static Instance root(List<Node> sequence, Map<String, Object> bindings, String proc) {
        return new Instance(sequence, bindings, new Frame(Frame.Kind.BLOCK, null, false), proc);
    }

    Instance inside(Frame block, List<Node> sequence) {
        return new Instance(sequence, bindings, block, proc);
    }

    void push(List<Node> sequence) {
        for (int i = sequence.size() - 1; i >= 0; i--) {
            tasks.push(new Perform(sequence.get(i)));
        }
    }
}
