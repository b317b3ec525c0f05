package io.klaimflow.system.harness;

/** Some tests run smaller than they could, to keep the build short. {@code -Dfull.size=true} runs them whole. */
public final class Scale {
    private static final boolean FULL = Boolean.getBoolean("full.size");

    private Scale() {}

    public static int of(int usual, int full) {
        return FULL ? full : usual;
    }
}
