package io.klaimflow.runtime.protocol.lane;

import io.klaimflow.lang.code.EvaluationContext;

/** Time and chance. The protocol has no other source of either, so a test can supply both. */
public interface Environment extends EvaluationContext {
    /** A random number, for a batch's token or for jitter. */
    long token();

    static Environment real() {
        return new RealEnvironment();
    }
}
