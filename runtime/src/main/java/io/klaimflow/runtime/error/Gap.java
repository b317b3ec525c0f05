package io.klaimflow.runtime.error;

/**
 * Two stores that disagree about the past, because one of them was restored or replaced.
 *
 * @param store the address of the one that has forgotten something
 * @param effects what may come of going on
 */
public record Gap(String store, String finding, String effects) {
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
                + ". Put its newest copy back, or go on with `klaim accept-gap PROGRAM`, and then " + effects);
    }

    public String describe() {
        return store + ": " + effects;
    }
}
