package io.klaimflow.system.reference;

import java.util.List;

/**
 * What {@code catch} binds, as far as the language fixes it.
 *
 * @param line 0 unless it is an error
 * @param tuple empty unless {@code until} matched it
 * @param givenUp whether it came from {@code fail} with {@link #GIVEN_UP}
 */
record Trouble(String kind, long line, List<Object> tuple, boolean givenUp) {
    static final String GIVEN_UP = "given up";
    static final Trouble TIMEOUT = new Trouble("timeout", 0, List.of(), false);

    static Trouble error(int line, boolean givenUp) {
        return new Trouble("error", line, List.of(), givenUp);
    }

    static Trouble cancelled(List<Object> tuple) {
        return new Trouble("cancelled", 0, tuple, false);
    }

    /** Of the trouble that is bound to this name. */
    static Term lineOf(String name) {
        return new Term(
                "(if %s.kind == \"error\" then %1$s.line else 0)".formatted(name),
                bindings -> ((Trouble) bindings.get(name)).line);
    }

    /** The rest of it, as a list. */
    static Term summaryOf(String name) {
        return new Term(
                "[%s.kind, (if contains(%1$s, \"tuple\") then %1$s.tuple else []), %1$s.message == \"%s\"]"
                        .formatted(name, GIVEN_UP),
                bindings -> {
                    Trouble trouble = (Trouble) bindings.get(name);
                    return List.of(trouble.kind, trouble.tuple, trouble.givenUp);
                });
    }
}
