package io.klaimflow.runtime.protocol;

import io.klaimflow.lang.code.Ambient;
import java.time.Duration;
import java.util.UUID;

/** Time and chance. The protocol has no other source of either, so a test can supply both. */
public interface World extends Ambient {
    /** A random number, for a batch's token or for jitter. */
    long token();

    /** The real world, with its clock set forward. */
    static World real(Duration advance) {
        long advanceMillis = advance.toMillis();
        return new World() {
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
