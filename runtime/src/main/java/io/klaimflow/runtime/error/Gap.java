package io.klaimflow.runtime.error;

/**
 * Two stores that disagree about the past, because one of them was restored or replaced.
 *
 * @param store the address of the one that has forgotten something
 * @param effects what may come of going on
 */
public record Gap(String store, String finding, String effects) {
    /** The cause under which a store records {@link #lostCommits}. */
    public static final String LOST_COMMITS = "lost commits";

    public static Gap lostCommits(String store) {
        return new Gap(
                store,
                "it lacks commits that it had acknowledged, as a standby may after a failover",
                "the work of those commits is done again, so its service calls may be repeated, and tuples that were put meanwhile may be lost");
    }

    public static Gap replacedDefault(String store, String witness, String former) {
        return new Gap(
                store,
                "it is not the default store with which " + witness + " saw the program run"
                        + (former.equals(store) ? "" : ", which was " + former),
                "the run-once processes run again, and topics are read from their start");
    }

    public static Gap restoredSource(String source) {
        return new Gap(
                source,
                "it has forgotten batches that it sent to another store",
                "tuples that it took since its copy was made may be handled again, so their effects may be repeated");
    }

    public static Gap oldGeneration(String store) {
        return new Gap(
                store,
                "it is from before the last change of the program's text, sites or flags",
                "what the program did there since its copy was made may be lost or repeated");
    }

    public static Gap restoredTarget(String target, long firstTxid, long lastTxid) {
        String batches = firstTxid >= lastTxid ? "batch " + lastTxid : "batches " + firstTxid + " to " + lastTxid;
        return new Gap(
                target,
                "it has forgotten " + batches + ", which it had finished",
                "the effects there of " + batches + " may be lost, and those of batches in flight may be repeated");
    }

    public RunFailure stop() {
        return new RunFailure("the store " + store + " was restored or replaced: " + finding
                + ". Put its newest copy back or name the right store, or go on with `klaim accept-gap PROGRAM`, and then "
                + effects);
    }

    public String describe() {
        return store + ": " + effects;
    }
}
