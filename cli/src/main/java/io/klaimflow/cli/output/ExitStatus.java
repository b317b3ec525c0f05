package io.klaimflow.cli.output;

/** The exit statuses. */
public final class ExitStatus {
    public static final int DONE = 0;
    public static final int FAILED = 1;
    /** Wrong usage, program or input file. */
    public static final int REFUSED = 2;
    /** Done, but the run made dead letters. */
    public static final int DEAD_LETTERS = 3;

    private ExitStatus() {}
}
