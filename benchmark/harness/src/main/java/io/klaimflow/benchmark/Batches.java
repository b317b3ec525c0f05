package io.klaimflow.benchmark;

/** Times a run by its batches, as its store shows them, and so without the start and the end of its process. */
final class Batches {
    static final long POLL_MILLIS = 10;
    private static final int FEWEST_TIMED = 10;

    /** Over all streams. */
    record Count(long begun, long retired) {}

    private final Count before;
    private Count first;
    private Count last;
    private double firstAt;
    private double lastAt;

    Batches(Count before) {
        this.before = before;
        first = before;
        last = before;
    }

    /** @param seconds since the process was started */
    void see(Count count, double seconds) {
        if (first.begun() == before.begun()) {
            first = count;
            firstAt = seconds;
        }
        if (!count.equals(last)) {
            last = count;
            lastAt = seconds;
        }
    }

    /** The batches that were there at first sight count as average ones. With too few to go by, the process's start counts. */
    double seconds() {
        long all = last.begun() - before.begun();
        long timed = last.begun() - first.begun();
        if (all == 0) {
            throw new TrialFailure("klaim_stream shows no batch");
        }
        return timed < FEWEST_TIMED ? lastAt : (lastAt - firstAt) * all / timed;
    }
}
