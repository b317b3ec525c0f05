package io.klaimflow.runtime.event;

import java.util.List;

/** Where an instance is between two transactions. */
public record Stop(State state, int line) {
    /** Of a history with several instances, the latest of these is the one to tell. */
    public enum State {
        JOINING,
        HELD,
        READY,
        WAITING,
        CALLING,
        DEAD
    }

    private static final List<State> STATES = List.of(State.values());

    /** How each of the states is stored. */
    private static final String LETTERS = "jhrwcd";

    void appendTo(StringBuilder out) {
        out.append(LETTERS.charAt(STATES.indexOf(state))).append(line);
    }

    static Stop parse(String text, int from, int to) {
        return new Stop(STATES.get(LETTERS.indexOf(text.charAt(from))), Integer.parseInt(text, from + 1, to, 10));
    }
}
