package io.klaimflow.system.turns;

/**
 * Where a statement of a {@link RandomProgram} stands.
 *
 * @param only the one locality that it may use inside {@code atomic}, or null
 * @param mayJoin false in blocks that must keep their bindings, so that each statement knows what it leaves bound
 * @param mayPause false where a cancellation could find it paused, since its turn would then come in any order
 */
record Context(int depth, String only, boolean inTry, boolean mayJoin, boolean mayPause) {
    static final Context TOP = new Context(0, null, false, true, true);

    Context deeper() {
        return new Context(depth + 1, only, inTry, mayJoin, mayPause);
    }

    Context flat() {
        return new Context(depth + 1, only, inTry, false, mayPause);
    }

    Context child() {
        return new Context(depth + 1, only, inTry, mayJoin, mayPause && !inTry);
    }

    Context attempt(boolean joins, boolean hasDeadline) {
        return new Context(depth + 1, only, true, joins, mayPause && !hasDeadline);
    }

    Context atomic(String locality) {
        return new Context(depth + 1, locality, true, false, false);
    }
}
