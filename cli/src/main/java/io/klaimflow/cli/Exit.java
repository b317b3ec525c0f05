package io.klaimflow.cli;

/** The exit statuses. */
final class Exit {
    static final int DONE = 0;
    static final int FAILED = 1;
    /** Wrong usage, program or input file. */
    static final int REFUSED = 2;
    /** Done, but the run made dead letters. */
    static final int DEAD_LETTERS = 3;

    private Exit() {}
}
