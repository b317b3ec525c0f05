package io.klaimflow.runtime.protocol.lane;

import java.util.UUID;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicLong;

/** The real world, with a clock that {@code --advance} can set forward. */
public final class RealEnvironment implements Environment {
    private final AtomicLong aheadMillis = new AtomicLong();

    public void advance(long millis) {
        aheadMillis.addAndGet(millis);
    }

    @Override
    public long nowMillis() {
        return System.currentTimeMillis() + aheadMillis.get();
    }

    @Override
    public long elapsedMillis() {
        return TimeUnit.NANOSECONDS.toMillis(System.nanoTime());
    }

    @Override
    public UUID uuid() {
        return UUID.randomUUID();
    }

    @Override
    public long token() {
        return uuid().getLeastSignificantBits();
    }
}
