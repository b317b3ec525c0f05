package io.klaimflow.runtime;

import io.klaimflow.runtime.deploy.Repair;
import java.util.List;

/** {@code klaim accept-gap}. */
public final class Gaps {
    private Gaps() {}

    /** Lets the program go on after a store was restored or replaced, and says what may be lost or repeated. */
    public static List<String> accept(String program, Sites sites) {
        return Repair.acceptGaps(program, sites);
    }
}
