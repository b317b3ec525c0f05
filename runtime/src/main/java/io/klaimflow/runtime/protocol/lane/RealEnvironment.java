package io.klaimflow.runtime.protocol.lane;

import io.klaimflow.lang.code.FieldSelector;
import io.klaimflow.lang.value.Value;
import io.klaimflow.runtime.activity.MissingFields;
import java.util.UUID;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicLong;

/** The real world, with a clock that {@code --advance} can set forward. */
public final class RealEnvironment implements Environment {
    private final AtomicLong aheadMillis = new AtomicLong();
    private final MissingFields missingFields = new MissingFields();

    public MissingFields missingFields() {
        return missingFields;
    }

    @Override
    public void selected(FieldSelector selector, Value.Obj object, boolean found) {
        missingFields.note(selector, object, found);
    }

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
