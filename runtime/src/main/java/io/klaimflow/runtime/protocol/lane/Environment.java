package io.klaimflow.runtime.protocol.lane;

import io.klaimflow.lang.code.EvaluationContext;
import java.time.Duration;
import java.util.UUID;

/** Time and chance. The protocol has no other source of either, so a test can supply both. */
public interface Environment extends EvaluationContext {
    /** A random number, for a batch's token or for jitter. */
    long token();

    /** The real world, with its clock set forward. */
    static Environment real(Duration advance) {
        long advanceMillis = advance.toMillis();
        return new Environment() {
            @Override
            public long nowMillis() {
                return System.currentTimeMillis() + advanceMillis;
            }

            @Override
            public UUID uuid() {
                return UUID.randomUUID();
            }

            @Override
            public long token() {
                return uuid().getLeastSignificantBits();
            }
        };
    }
}
